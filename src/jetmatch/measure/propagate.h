#pragma once

#include <optional>
#include <span>

#include "jetmatch/geometry/plane.h"

namespace jetmatch {

struct SliceFrame {
  int nr = 0;
  PixelPoint size;
  std::optional<Plane> plane;
};

// Gives slices without a plane the one that QuickNII and VisuAlign show for them, which their files
// do not hold: the ends of the series follow a least-squares line through the anchored slices, and
// the rest lie between their known neighbours. Needs planes at two numbers, or does nothing.
void propagate(std::span<SliceFrame> slices);

}  // namespace jetmatch
