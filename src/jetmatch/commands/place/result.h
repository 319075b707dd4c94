#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/commands/place/options.h"
#include "jetmatch/image/image.h"
#include "jetmatch/io/section.h"
#include "jetmatch/io/table.h"
#include "jetmatch/store/open_atlas.h"

namespace jetmatch {

class PictureSpool;

struct PlaceResult {
  PlaceOptions options;
  std::shared_ptr<const OpenedAtlas> atlas;
  std::vector<Section> sections;
  // One for each section.
  std::vector<Placement> placements;
  // One for each value of Section::series.
  std::vector<SeriesFit> series;
  std::vector<std::string> summary;
  // Each section's picture, kept out of memory until it is saved.
  std::shared_ptr<PictureSpool> pictures;
};

// The longest side of the pictures that placing works on.
constexpr int kAnatomySide = 384;

// Reads the inputs and starts a result: all but `atlas` is filled in, the summary says how the
// files were read, and each placement is failed or excluded, with its note, until it is replaced.
// `use` is called from several threads, once for each section that is readable and not excluded,
// with a picture of its box in the file's own values. Section::key finds it in the result.
[[nodiscard]] PlaceResult read_for_placing(
    const PlaceOptions& options, Run& run,
    const std::function<void(const Section&, const Image& anatomy)>& use);

// As in sections.csv.
[[nodiscard]] Table sections_table(const PlaceResult& result);
[[nodiscard]] Table sections_table(std::span<const Section> sections,
                                   std::span<const Placement> placements, CuttingPlane cutting,
                                   const Atlas& atlas);

// Throws what save() would throw about `folder`, so that it can be done before the work.
void check_output_folder(const PlaceOptions& options, const std::filesystem::path& folder);

// Writes sections.csv, placement.json, quicknii.json with its pictures, and report.html: all or
// none. An earlier result that a person has edited is kept under another name, with a warning.
void save(const PlaceResult& result, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
