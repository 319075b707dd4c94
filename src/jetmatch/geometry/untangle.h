#pragma once

#include <limits>
#include <span>
#include <vector>

#include "jetmatch/geometry/delaunay.h"

namespace jetmatch {

// Where a point belongs, and how far from there it may be moved.
struct Tether {
  static constexpr double kFree = std::numeric_limits<double>::infinity();
  PixelPoint home;
  double reach = 0;
};

// Moves `points` until every cell has a positive area and is about `clearance` thick or more: free
// points first, and tethered ones little. Returns the cells that are still folded or flat when it
// gives up, after `most_moves`.
[[nodiscard]] std::vector<Triangle> untangle(std::span<PixelPoint> points,
                                             std::span<const Tether> tethers,
                                             std::span<const Triangle> cells, double clearance,
                                             int most_moves);

}  // namespace jetmatch
