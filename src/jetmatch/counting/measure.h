#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/survey.h"
#include "jetmatch/measure/intensity.h"

namespace jetmatch {

struct Measurement {
  std::vector<Intensity> zones;
  double full_scale = 0;
  // What the file calls the channel, if anything.
  std::string channel;
};

// By series, the labels of the files that its channels are in.
[[nodiscard]] std::vector<std::vector<std::string>> channel_labels(const Survey& survey);

// Sums every pixel of one channel of a placed section, as the file holds it. Throws
// std::runtime_error if the image cannot be read or has no such channel. `labels` are its series'.
[[nodiscard]] Measurement measure(const Survey& survey, const SurveyedImage& image,
                                  std::size_t section, const std::string& channel,
                                  std::span<const std::string> labels, Run& run);

}  // namespace jetmatch
