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

  // The inverse, on the same lattice.
  [[nodiscard]] Bend inverted() const;

  // On the same lattice: p goes where this bend takes p + step(p).
  [[nodiscard]] Bend after(const std::function<PixelPoint(PixelPoint)>& step) const;
  // Evens out the shifts wherever a cell keeps less than `least_area` of its area at some corner.
  void unfold(double least_area);
};

}  // namespace jetmatch
