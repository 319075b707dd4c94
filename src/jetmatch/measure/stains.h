#pragma once

#include <cstdint>
#include <span>

#include "jetmatch/image/image.h"

namespace jetmatch {

enum class Dye : std::uint8_t { kHematoxylin, kDab };

// -log10 of the share of `white` that each pixel of one channel lets through.
[[nodiscard]] Image optical_density(const cv::Mat& pixels, double white);

// The optical density that is due to one dye, by the colour deconvolution of Ruifrok and Johnston
// (2001). `rgb` has three channels.
[[nodiscard]] Image density_of(Dye dye, const cv::Mat& rgb, double white);

// Whether patches of an image are bright, and their details darker. `full_scale` is the file's. Of
// a picture that has `colour` they are the darkest of the three, and some white is enough.
[[nodiscard]] bool is_bright_field(std::span<const Image> patches, double full_scale, bool colour);

}  // namespace jetmatch
