#pragma once

#include <string>
#include <utility>
#include <vector>

#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

struct DescribedImage {
  std::string name;
  cv::Size size;
  // After any resizing.
  cv::Size described_size;
};

// What is needed to repeat a run of jets, fields, compare or identify, and to read its result.
struct ShapeSettings {
  std::string command;
  ShapeModel model;
  std::vector<DescribedImage> images;
  // The command's own options.
  std::vector<std::pair<std::string, ParameterValue>> options;
  // Absent if the result holds no scores.
  std::optional<bool> larger_is_more_alike;
};

[[nodiscard]] std::string to_json(const ShapeSettings& settings);

}  // namespace jetmatch
