#pragma once

#include <vector>

#include "jetmatch/image/image.h"

namespace jetmatch {

// Morphology with a disc. A radius under one pixel changes nothing.
[[nodiscard]] Mask grown(const Mask& mask, double radius_px);
[[nodiscard]] Mask eroded(const Mask& mask, double radius_px);
[[nodiscard]] Mask closed(const Mask& mask, double radius_px);
[[nodiscard]] Mask opened(const Mask& mask, double radius_px);

// In pixels, and 0 on the mask.
[[nodiscard]] Image distance_from(const Mask& mask);
// 1 on the mask and 0 off it.
[[nodiscard]] Image share_of(const Mask& mask);

[[nodiscard]] Mask without_holes(const Mask& mask);
[[nodiscard]] Mask hull_of(const Mask& mask);

// Whether an outline is too regular to be tissue: a label, a scale bar, a bubble or a field of
// view.
[[nodiscard]] bool is_rectangle(const std::vector<cv::Point>& outline);
[[nodiscard]] bool is_disc(const std::vector<cv::Point>& outline);

// Closed outlines of the pieces and their holes, along the edges of the pixels.
[[nodiscard]] std::vector<std::vector<PixelPoint>> outlines_of(const Mask& mask);

}  // namespace jetmatch
