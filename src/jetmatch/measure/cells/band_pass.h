#pragma once

#include "jetmatch/image/image.h"

namespace jetmatch {

// These leave out the rim that they cannot compute, so each result is smaller than its input.

// The least and the greatest value within a square. They lose `reach` pixels on every side.
[[nodiscard]] Image darkest_within(const Image& view, int reach);
[[nodiscard]] Image brightest_within(const Image& view, int reach);

inline constexpr int kBandPassReach = 6;
// A difference of Gaussians that suits blobs of kViewDiameter.
[[nodiscard]] Image band_passed(const Image& view);

}  // namespace jetmatch
