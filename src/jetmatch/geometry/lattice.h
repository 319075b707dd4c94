#pragma once

#include <opencv2/core/types.hpp>
#include <vector>
#include "jetmatch/geometry/point.h"

namespace jetmatch {

// Nodes at first + (column * spacing.x, row * spacing.y), in pixel indices, numbered row by row.
struct Lattice {
  PixelPoint first;
  PixelPoint spacing;
  int columns = 0;
  int rows = 0;

  // As many nodes `spacing` pixels apart as fit in `size`, centred to the nearest multiple of
  // `stride`. Nodes that lie on a field's cells need no interpolation.
  [[nodiscard]] static Lattice covering(cv::Size size, int spacing, int stride = 1);

  [[nodiscard]] int size() const { return columns * rows; }
  [[nodiscard]] std::vector<PixelPoint> nodes() const;

  friend bool operator==(const Lattice&, const Lattice&) = default;
};

}  // namespace jetmatch
