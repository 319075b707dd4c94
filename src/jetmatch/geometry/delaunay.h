#pragma once

#include <array>
#include <opencv2/core/types.hpp>
#include <span>
#include <vector>

#include "jetmatch/geometry/affine.h"

namespace jetmatch {

// Indices of three points.
using Triangle = std::array<int, 3>;

// Twice the area of a triangle; positive if its corners go clockwise on the screen.
constexpr double doubled_area(PixelPoint a, PixelPoint b, PixelPoint c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Maps (0, 0), (1, 0) and (0, 1) to a triangle's corners.
constexpr Affine2 span_of(PixelPoint a, PixelPoint b, PixelPoint c) {
  return {b.x - a.x, c.x - a.x, a.x, b.y - a.y, c.y - a.y, a.y};
}

// The Delaunay triangulation that VisuAlign makes, a point at a time (Bowyer 1981, Watson 1981).
// Its first four points are the corners of a frame 10% outside the image.
class Delaunay {
 public:
  static constexpr int kCorners = 4;

  explicit Delaunay(cv::Size2d image);

  // Gives `p` the next index, and returns the indices of the cells that now meet at it, which
  // include those of all the cells that they replace. None if `p` lies beyond the frame or repeats
  // a point. The result is valid until the next call.
  std::span<const int> insert(PixelPoint p);

  // For `p` within the frame. Quickest if the cell `near` is near it.
  [[nodiscard]] int cell_at(PixelPoint p, int near) const;

  [[nodiscard]] std::span<const PixelPoint> points() const { return points_; }
  // Each has a positive area, and its newest point last.
  [[nodiscard]] std::span<const Triangle> cells() const { return cells_; }

 private:
  // Scaled by `weight` to avoid a division. VisuAlign and PyNutil use this form too, so rounding
  // decides for the same cell when four points lie on one circle.
  struct Circumcircle {
    double weight;
    PixelPoint centre;
    double squared_radius;
  };
  // Of the hole that a new point makes.
  struct RimEdge {
    int from;
    int to;
    int beyond;
  };
  static constexpr int kNone = -1;
  static constexpr int kSquaresAcross = 16;

  [[nodiscard]] Circumcircle circle_of(Triangle cell) const;
  [[nodiscard]] int edge_facing(int cell, PixelPoint p) const;
  [[nodiscard]] bool dig_hole(PixelPoint p, int first);
  void fill_hole();

  std::vector<PixelPoint> points_;
  std::vector<Triangle> cells_{{0, 1, 2}, {2, 1, 3}};
  // For each cell, those beyond the edges that start at its corners.
  std::vector<std::array<int, 3>> neighbours_{{kNone, 1, kNone}, {0, kNone, kNone}};
  std::vector<Circumcircle> circles_;
  // Where to start walking, in each square of the frame.
  std::vector<int> recent_ = std::vector<int>(kSquaresAcross * kSquaresAcross);

  std::vector<int> hole_;
  std::vector<RimEdge> rim_;
  // For each cell, the last point whose hole it was part of.
  std::vector<int> dug_by_{kNone, kNone};
  // For each point on the rim, the new cell whose first corner it is.
  std::vector<int> fan_;
};

}  // namespace jetmatch
