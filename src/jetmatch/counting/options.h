#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <memory>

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
  // A channel's name or number; empty to measure none.
  std::string measure;
  // Of the images that were counted.
  std::optional<double> pixel_size_um;
  // As in PlaceOptions, and in addition to the damage that `place` was given.
  std::filesystem::path damage;
  // In place of `input`: the brain itself, as `place` gave it.
  std::shared_ptr<const Brain> brain;
};

}  // namespace jetmatch
