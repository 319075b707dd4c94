#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/survey.h"

namespace jetmatch {

// One channel of a whole image, in the file's own values.
struct Signal {
  Pyramid pixels;
  double full_scale = 0;
  // What the file calls the channel, if anything.
  std::string channel;
};

// By series, the labels of the files that its channels are in.
[[nodiscard]] std::vector<std::vector<std::string>> channel_labels(const Survey& survey);

// `channel` is a name or a number from 1, and `labels` are those of the image's series. Throws
// std::runtime_error if the image cannot be read, has changed size or has no such channel.
[[nodiscard]] Signal signal_of(const SurveyedImage& image, const std::string& channel,
                               std::span<const std::string> labels);

}  // namespace jetmatch
