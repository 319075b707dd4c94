#pragma once

#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

// An image at a model's size and polarity.
struct FittedImage {
  Image pixels;
  // Pixel index of `pixels` to pixel index of the original.
  Affine2 to_original;
  // The part of `pixels` that is compared.
  cv::Rect seen;
};

// `image` may be a reduced copy of one of `original_size`.
[[nodiscard]] FittedImage fit_image(const Image& image, cv::Size original_size,
                                    const ShapeModel& model);

}  // namespace jetmatch
