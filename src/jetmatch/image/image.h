#pragma once

#include <opencv2/core/mat.hpp>

#include "jetmatch/geometry/affine.h"

namespace jetmatch {

// The one pixel type. Copies share their pixels; clone() makes new ones.
using Image = cv::Mat1f;
// 255 inside, 0 outside.
using Mask = cv::Mat1b;

// Resamples to `size` with corners on corners, averaging when it shrinks.
[[nodiscard]] Image resized(const Image& image, cv::Size size);

// Shrinks until no side exceeds `longest_side`. A smaller image is returned as it is.
[[nodiscard]] Image shrunk_to(const Image& image, int longest_side);

// From pixels whose height is `aspect` times their width. It only shrinks, so none is made up.
[[nodiscard]] Image in_square_pixels(const Image& image, double aspect);

[[nodiscard]] Image blurred(const Image& image, double sigma_px);

// An image of `size` whose position p shows `image` at to_source(p), by linear interpolation, and
// `outside` beyond its edge. Blur first if the map shrinks.
[[nodiscard]] Image warped(const Image& image, const Affine2& to_source, cv::Size size,
                           float outside = 0);

// The same, blurred as much as the map shrinks.
[[nodiscard]] Image warped_smoothly(const Image& image, const Affine2& to_source, cv::Size size,
                                    float outside = 0);

// The value below which `fraction` of the pixels lie, among those of `mask` if one is given.
// Zero when there are none. Many pixels are judged by a fixed sample of a few thousand.
[[nodiscard]] float quantile(const Image& image, double fraction, const Mask& mask = {});

}  // namespace jetmatch
