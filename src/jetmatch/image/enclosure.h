#pragma once

#include <span>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/image/image.h"

namespace jetmatch {

// 255 in each pixel of a mask of `size` whose centre is within `contours`, and in no other.
[[nodiscard]] Mask enclosed(const Contours& contours, const Affine2& to_mask, cv::Size size);

// What any of `shapes` encloses within an image of `size`. Shapes that lie apart are kept exactly,
// and others to about a 2000th of the image.
[[nodiscard]] Contours united(std::span<const Contours> shapes, cv::Size size);

// What a round brush covers as it passes through `points`.
struct BrushStroke {
  std::vector<PixelPoint> points;
  double radius = 0;
};

// `shape` with a stroke added or taken away, to about a 2000th of an image of `size`.
[[nodiscard]] Contours painted(const Contours& shape, const BrushStroke& stroke, bool add,
                               cv::Size size);

}  // namespace jetmatch
