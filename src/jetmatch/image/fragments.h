#pragma once

#include "jetmatch/image/image.h"

namespace jetmatch {

// The parts of some tissue that could move by themselves: those that lie apart, or hang together
// only by a thin neck.
struct Fragments {
  // For every pixel, on glass too, the nearest fragment. They count from 0, the largest first.
  cv::Mat1b nearest;
  int count = 1;
};

// Crumbs go with the nearest fragment. A picture of about 200 pixels a side is enough.
[[nodiscard]] Fragments fragments_of(const Mask& tissue);

}  // namespace jetmatch
