#pragma once

#include <algorithm>
#include <array>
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

  struct Corner {
    int node;
    double share;
  };
  // The four nodes that a value at `p` is interpolated from. Beyond the lattice, its edge holds.
  [[nodiscard]] std::array<Corner, 4> around(PixelPoint p) const {
    const double x = std::clamp((p.x - first.x) / spacing.x, 0.0, columns - 1.0);
    const double y = std::clamp((p.y - first.y) / spacing.y, 0.0, rows - 1.0);
    const int column = static_cast<int>(x);
    const int row = static_cast<int>(y);
    const int node = row * columns + column;
    const int right = column + 1 < columns ? 1 : 0;
    const int below = node + (row + 1 < rows ? columns : 0);
    const PixelPoint t{x - column, y - row};
    return {{{node, (1 - t.x) * (1 - t.y)},
             {node + right, t.x * (1 - t.y)},
             {below, (1 - t.x) * t.y},
             {below + right, t.x * t.y}}};
  }

  friend bool operator==(const Lattice&, const Lattice&) = default;
};

}  // namespace jetmatch
