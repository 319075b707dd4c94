#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/stained_image.h"
#include "jetmatch/io/svg_figure.h"

namespace jetmatch {

struct FigurePicture {
  std::string jpeg;
  bool is_bright = false;
  // The name and tint of each channel that was chosen.
  std::vector<std::pair<std::string, Rgb>> key;
};

// What lies in a frame of `size_mm`, onto which `to_mm` maps the pixels of the section's image.
// With no `channels` it is the picture that was placed. Otherwise the first is grey, and the others
// lie over it in colour.
[[nodiscard]] FigurePicture figure_picture(const Section& section, const StainedImage& image,
                                           std::span<const std::string> channels,
                                           const Affine2& to_mm, cv::Size2d size_mm);

}  // namespace jetmatch
