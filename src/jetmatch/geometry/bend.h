#pragma once

#include <functional>
#include <vector>
#include "jetmatch/geometry/lattice.h"

namespace jetmatch {

// A smooth deformation: a shift at each node of a lattice, interpolated linearly between the nodes
// and constant beyond them. With no shifts it moves nothing.
struct Bend {
  Lattice lattice;
  std::vector<PixelPoint> shifts;

  [[nodiscard]] PixelPoint shift_at(PixelPoint p) const;
  [[nodiscard]] PixelPoint operator()(PixelPoint p) const { return p + shift_at(p); }
  // For a bend with no folds.
  [[nodiscard]] PixelPoint inverse(PixelPoint p) const;

  // Evens out the shifts wherever a cell keeps less than `least_area` of its area at some corner.
  // `is_whole`, given a cell's top-left node, leaves out the cells that a tear runs through.
  void unfold(double least_area, const std::function<bool(int)>& is_whole = {});
};

}  // namespace jetmatch
