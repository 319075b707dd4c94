#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/counting/options.h"

namespace jetmatch {

enum class ExportKind : std::uint8_t { kFigures, kAtlasSpace, kNapari, kBrainrender };

// As --as takes it.
[[nodiscard]] std::string name_of(ExportKind kind);

struct ExportBrainOptions {
  // Its input, atlas, images, pixel size and damage.
  RegionsOptions survey;
  ExportKind kind = ExportKind::kFigures;
  // Where `regions` and `tracks` wrote, if not beside the placement.
  std::filesystem::path counts;
  // Images' names or sections' numbers. Empty means all.
  std::vector<std::string> sections;
  // By name or number. Empty means the anatomy in a figure, and all in a volume.
  std::vector<std::string> channels;
  // The regions to name in a figure: each a list or a file, as read_region_choice() takes them.
  std::vector<std::string> regions;
  // These have defaults that depend on the atlas alone, so that all animals share them.
  std::optional<double> voxel_um;
  // How far from its plane a section fills voxels that no other is nearer to.
  std::optional<double> fill_um;
  // Whether atlas-space takes the sections with the status `check`.
  bool doubtful = false;
};

struct ExportResult {
  // Sentences for the summary.
  std::vector<std::string> notes;
  // Images that could not be used.
  std::size_t failed_inputs = 0;
};

// Writes placed sections, and what was counted on them, for other programs: all files or none.
[[nodiscard]] ExportResult export_brain(const ExportBrainOptions& options,
                                        const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
