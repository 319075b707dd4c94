#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/atlas/chosen_regions.h"
#include "jetmatch/io/placement_file.h"

namespace jetmatch {

inline constexpr const char* kProvenanceFileName = "provenance.json";

struct CountedSection {
  std::string file;
  int part = 1;
  int series = 0;
  Status status = Status::kFailed;
  std::string note;
  // These two have a meaning only for a section that is placed.
  SideSource side_source = SideSource::kAssumed;
  // Of the middle of its box, along the cutting axis.
  double depth_um = 0;
};

// What a brain's totals rest on, as far as it bears on comparing them with another's.
struct Provenance {
  std::string atlas_name;
  std::filesystem::path atlas_folder;
  std::string atlas_hash;
  // Of the labels alone, which two copies of an atlas share.
  std::string labels_hash;
  CuttingPlane plane = CuttingPlane::kCoronal;
  std::vector<CountedSection> sections;
  // The name and the atlas's ids of each region that --regions chose.
  std::vector<std::pair<std::string, std::vector<std::uint32_t>>> regions;
};

[[nodiscard]] std::vector<CountedSection> counted_sections(const Brain& brain);
// The brain's atlas must be open.
[[nodiscard]] Provenance provenance_of(const Brain& brain, const RegionChoice& choice = {});

// `folder` is where the file will lie.
[[nodiscard]] std::string to_json(const Provenance& provenance,
                                  const std::filesystem::path& folder);
// Throws std::runtime_error for a damaged file or a newer version.
[[nodiscard]] Provenance read_provenance(const std::filesystem::path& path);

}  // namespace jetmatch
