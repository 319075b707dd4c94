#pragma once

#include "jetmatch/placement/section_warp.h"

namespace jetmatch {

// How far a fitted warp can be trusted. The images have a pixel for each node of the finer fit.
struct WarpError {
  // Root mean square, within the plane, in the canvas's pixels.
  Image distance;
  // Tissue that lacks the structure which the atlas has there, or lies where the atlas has none.
  Mask unmatched;
  double unmatched_share = 0;
};

// From the fits at 4 and at 2 canvas pixels to a pixel. The finest would agree with anything.
[[nodiscard]] WarpError error_of(const SectionWarp& warp, const Residual& coarse,
                                 const SectionWarp::Evidence& fine);

}  // namespace jetmatch
