#pragma once

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/image/image.h"

namespace jetmatch {

// An image of `size` whose position p shows what `mapping` takes to to_target(p), by linear
// interpolation. `to_image` maps the mapping's pixels to those of `image`, which may be a part or
// a smaller copy. Gaps and all beyond its edge are `outside`.
[[nodiscard]] Image resampled(const Image& image, const Affine2& to_image, const Mapping& mapping,
                              const Affine2& to_target, cv::Size size, float outside = 0);

// 255 within `contours`, which `to_mask` maps onto a mask of `size`, and on their very edge.
[[nodiscard]] Mask filled(const Contours& contours, const Affine2& to_mask, cv::Size size);

}  // namespace jetmatch
