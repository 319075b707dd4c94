#include "jetmatch/geometry/delaunay.h"

#include <algorithm>

namespace jetmatch {
namespace {

double squared_distance(PixelPoint a, PixelPoint b) { return dot(a - b, a - b); }

}  // namespace

Delaunay::Delaunay(cv::Size2d image) {
  for (const double y : {-0.1, 1.1}) {
    for (const double x : {-0.1, 1.1}) points_.push_back({x * image.width, y * image.height});
  }
  for (const Triangle& cell : cells_) circles_.push_back(circle_of(cell));
}

Delaunay::Circumcircle Delaunay::circle_of(Triangle cell) const {
  // The order of the corners affects the rounding.
  if (cell[0] > cell[1]) std::swap(cell[0], cell[1]);
  const PixelPoint a = points_[cell[0]];
  const PixelPoint b = points_[cell[1]];
  const PixelPoint c = points_[cell[2]];
  const double facing_a = squared_distance(b, c);
  const double facing_b = squared_distance(a, c);
  const double facing_c = squared_distance(a, b);
  const double weight_a = facing_a * (facing_b + facing_c - facing_a);
  const double weight_b = facing_b * (facing_c + facing_a - facing_b);
  const double weight_c = facing_c * (facing_a + facing_b - facing_c);
  const double weight = weight_a + weight_b + weight_c;
  const PixelPoint centre = weight_a * a + weight_b * b + weight_c * c;
  return {weight, centre, squared_distance(weight * a, centre)};
}

int Delaunay::edge_facing(int cell, PixelPoint p) const {
  const Triangle& corners = cells_[cell];
  for (int edge = 0; edge < 3; ++edge) {
    // Measured from `p`, so that the cells on both sides of an edge round alike.
    if (neighbours_[cell][edge] != kNone &&
        doubled_area(p, points_[corners[edge]], points_[corners[(edge + 1) % 3]]) < 0) {
      return edge;
    }
  }
  return kNone;
}

int Delaunay::cell_at(PixelPoint p, int near) const {
  const int count = static_cast<int>(cells_.size());
  for (int steps = 0; steps < count; ++steps) {
    const int edge = edge_facing(near, p);
    if (edge == kNone) return near;
    near = neighbours_[near][edge];
  }
  // Only rounding can lead a walk in a circle.
  for (int cell = 0; cell < count; ++cell) {
    if (edge_facing(cell, p) == kNone) return cell;
  }
  return near;
}

// False if `p` is so close to another point that the hole cannot be filled from it.
bool Delaunay::dig_hole(PixelPoint p, int first) {
  const int newest = static_cast<int>(points_.size()) - 1;
  hole_.assign(1, first);
  dug_by_[first] = newest;
  rim_.clear();
  std::size_t edges_on_frame = 0;
  for (std::size_t next = 0; next < hole_.size(); ++next) {
    const int cell = hole_[next];
    for (int edge = 0; edge < 3; ++edge) {
      const int beyond = neighbours_[cell][edge];
      if (beyond != kNone) {
        if (dug_by_[beyond] == newest) continue;
        const auto& [weight, centre, squared_radius] = circles_[beyond];
        if (squared_distance(weight * p, centre) < squared_radius) {
          dug_by_[beyond] = newest;
          hole_.push_back(beyond);
          continue;
        }
      }
      const RimEdge rim{cells_[cell][edge], cells_[cell][(edge + 1) % 3], beyond};
      if (doubled_area(points_[rim.from], points_[rim.to], p) > 0) {
        rim_.push_back(rim);
      } else if (beyond != kNone || points_[rim.from] == p || points_[rim.to] == p) {
        return false;
      } else {
        ++edges_on_frame;
      }
    }
  }
  return edges_on_frame <= 1 && rim_.size() + edges_on_frame == hole_.size() + 2;
}

void Delaunay::fill_hole() {
  const int newest = static_cast<int>(points_.size()) - 1;
  while (hole_.size() < rim_.size()) {
    hole_.push_back(static_cast<int>(cells_.size()));
    cells_.emplace_back();
    neighbours_.emplace_back();
    circles_.emplace_back();
    dug_by_.push_back(kNone);
  }
  fan_.resize(points_.size());
  for (const RimEdge& edge : rim_) fan_[edge.to] = kNone;
  for (std::size_t i = 0; i < rim_.size(); ++i) {
    const auto [from, to, beyond] = rim_[i];
    const int cell = fan_[from] = hole_[i];
    cells_[cell] = {from, to, newest};
    circles_[cell] = circle_of(cells_[cell]);
    neighbours_[cell] = {beyond, kNone, kNone};
    if (beyond != kNone) {
      neighbours_[beyond][std::ranges::find(cells_[beyond], to) - cells_[beyond].begin()] = cell;
    }
  }
  for (const int cell : hole_) {
    const int next = neighbours_[cell][1] = fan_[cells_[cell][1]];
    if (next != kNone) neighbours_[next][2] = cell;
  }
}

std::span<const int> Delaunay::insert(PixelPoint p) {
  points_.push_back(p);
  const PixelPoint low = points_[0];
  const PixelPoint high = points_[3];
  if (!(p.x >= low.x && p.y >= low.y && p.x <= high.x && p.y <= high.y)) return {};

  const auto square = [](double share) {
    return share < 1 ? static_cast<int>(share * kSquaresAcross) : kSquaresAcross - 1;
  };
  int& recent = recent_[square((p.y - low.y) / (high.y - low.y)) * kSquaresAcross +
                        square((p.x - low.x) / (high.x - low.x))];
  recent = cell_at(p, recent);
  if (!dig_hole(p, recent)) return {};
  fill_hole();
  return hole_;
}

}  // namespace jetmatch
