#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/signal.h"
#include "jetmatch/measure/intensity.h"

namespace jetmatch {

struct Measurement {
  std::vector<Intensity> zones;
  double full_scale = 0;
  // What the file calls the channel, if anything.
  std::string channel;
};

// Sums every pixel of one channel of a placed section, as the file holds it. Throws
// std::runtime_error if the image cannot be read or has no such channel. `labels` are its series'.
[[nodiscard]] Measurement measure(const Survey& survey, const SurveyedImage& image,
                                  std::size_t section, const std::string& channel,
                                  std::span<const std::string> labels, Run& run);

}  // namespace jetmatch
