#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jetmatch/study/marks.h"

namespace jetmatch {

// How cells are found. Whatever is left out is found from the images.
struct CellOptions {
  // Names or numbers from 1.
  std::vector<std::string> channels;
  // Numbers as they were typed: one for all the channels, or one for each.
  std::vector<std::string> diameters_um;
  std::vector<std::string> diameters_px;
  std::vector<std::string> thresholds;
  // Whether the stain is dark on bright.
  std::optional<bool> bright_field;
  // For each channel, or for none: what stands in for a flag that is not given.
  std::vector<CellTuning> tunings;
};

// The number that `given` holds for one of `channels`, if any. Throws std::invalid_argument, naming
// `flag`, unless they are all positive and there are as many as needed.
[[nodiscard]] std::optional<double> number_for(std::size_t channel, std::size_t channels,
                                               const std::vector<std::string>& given,
                                               const char* flag);

}  // namespace jetmatch
