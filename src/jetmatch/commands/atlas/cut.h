#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/commands/atlas/labelling.h"
#include "jetmatch/io/atlas/truth_file.h"
#include "jetmatch/io/table.h"
#include "jetmatch/simulate/sections.h"

namespace jetmatch {

struct CutOptions {
  std::string atlas;
  // One of the atlas's references, or "labels" for a painting that placing has not seen. Left out,
  // it is the first reference, or such a painting if the atlas has labels only.
  std::string reference;
  CuttingPlane plane = CuttingPlane::kCoronal;
  Tilt tilt;
  // "A:B" in µm, from the first section to the last. Left out, the middle 80% of the brain.
  std::string depth_range;
  // With neither, there are 20 sections. With both, they are counted from the range's start.
  std::optional<double> spacing_um;
  std::optional<int> count;
  // Left out, the brain's longest side is about 500 pixels, unless cells need finer ones. It
  // replaces that of `handling`.
  std::optional<double> pixel_size_um;
  Handling handling;
  // The share of sections that are mounted face down.
  double mirrored_fraction = 0;
  int seed = 1;
  LabellingOptions labelling;
};

struct CutResult {
  std::string atlas_name;
  // One of each for every section. Images are the bytes of PNG files; with labelling there are
  // scans instead.
  std::vector<std::string> images;
  std::vector<NamedTruth> truths;
  // With the columns of `place`'s sections.csv that have a true value.
  Table sections;
  std::vector<SimulatedScan> scans;
  double pixel_um = 0;
  // The truth of the labelling as CSV, by the name of its file.
  std::map<std::string, std::string> labelling_truths;
};

// Simulates a series of sections whose planes are known.
[[nodiscard]] CutResult cut_atlas(const CutOptions& options, Run& run);

// Writes the images and their truth, and removes the rest of an earlier series.
void save(const CutResult& result, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
