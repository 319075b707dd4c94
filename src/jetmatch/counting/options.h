#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <memory>

#include "jetmatch/counting/cell_options.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

struct RegionsOptions {
  // The folder that `place` wrote, or a series file of QuickNII, VisuAlign or DeepSlice.
  std::filesystem::path input;
  // Left out, it is the one that `place` used, or else the default.
  std::string atlas;
  // A folder of the images that were counted or are to be measured, if they have moved or are
  // larger copies of those that were placed.
  std::filesystem::path images;
  std::vector<std::filesystem::path> points;
  // Channels, by name or number.
  std::vector<std::string> measure;
  // Of the images that were counted.
  std::optional<double> pixel_size_um;
  // As in PlaceOptions, and in addition to the damage that `place` was given.
  std::filesystem::path damage;
  // In place of `input`: the brain itself, as `place` gave it.
  std::shared_ptr<const Brain> brain;
  // With no channels, no cells are sought. Its `bright_field` also holds for `measure`.
  CellOptions detect;
  // A folder of label or binary images, named after the images.
  std::filesystem::path masks;
  // How far beyond the background signal lies: one number, or one for each of `measure`.
  std::vector<std::string> signal_thresholds;
  // The regions to total, as read_region_choice() takes them. Left out, they are all the atlas's.
  std::filesystem::path regions;
};

}  // namespace jetmatch
