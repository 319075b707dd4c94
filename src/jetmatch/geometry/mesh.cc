#include "jetmatch/geometry/mesh.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <utility>

#include "jetmatch/geometry/affine.h"

namespace jetmatch {
namespace {

// Indices of three markers, ascending.
using Cell = std::array<int, 3>;
// Which of a marker's two positions is meant.
using Side = PixelPoint Marker::*;

// How far outside a cell, as a share of its size, a point still counts as on its edge.
constexpr double kEdgeSlack = 1e-9;

double squared_distance(PixelPoint a, PixelPoint b) { return dot(a - b, a - b); }

// Maps (0, 0), (1, 0) and (0, 1) to the cell's corners.
Affine2 span_of(const Cell& cell, std::span<const Marker> markers, Side side) {
  const PixelPoint origin = markers[cell[0]].*side;
  const PixelPoint u = markers[cell[1]].*side - origin;
  const PixelPoint v = markers[cell[2]].*side - origin;
  return {u.x, v.x, origin.x, u.y, v.y, origin.y};
}

// A cell's circumcircle, scaled by `weight` to avoid a division. VisuAlign and PyNutil use this
// form too, so rounding decides for the same cell when four markers lie on one circle.
class Circumcircle {
 public:
  Circumcircle(const Cell& cell, std::span<const Marker> markers) {
    const PixelPoint a = markers[cell[0]].image;
    const PixelPoint b = markers[cell[1]].image;
    const PixelPoint c = markers[cell[2]].image;
    const double facing_a = squared_distance(b, c);
    const double facing_b = squared_distance(a, c);
    const double facing_c = squared_distance(a, b);
    const double weight_a = facing_a * (facing_b + facing_c - facing_a);
    const double weight_b = facing_b * (facing_c + facing_a - facing_b);
    const double weight_c = facing_c * (facing_a + facing_b - facing_c);
    weight_ = weight_a + weight_b + weight_c;
    centre_ = weight_a * a + weight_b * b + weight_c * c;
    squared_radius_ = squared_distance(weight_ * a, centre_);
  }

  [[nodiscard]] bool holds(PixelPoint p) const {
    return squared_distance(weight_ * p, centre_) < squared_radius_;
  }

 private:
  double weight_;
  PixelPoint centre_;
  double squared_radius_;
};

// Bowyer-Watson insertion, in order, into the rectangle of the first four markers.
std::vector<Cell> triangulate(std::span<const Marker> markers) {
  std::vector<std::pair<Cell, Circumcircle>> cells;
  const auto add = [&](const Cell& cell) {
    if (span_of(cell, markers, &Marker::image).determinant() != 0) {
      cells.emplace_back(cell, Circumcircle(cell, markers));
    }
  };
  add({0, 1, 2});
  add({1, 2, 3});

  const PixelPoint low = markers[0].image;
  const PixelPoint high = markers[3].image;
  std::vector<std::pair<int, int>> edges;
  for (int next = 4; next < std::ssize(markers); ++next) {
    const PixelPoint p = markers[next].image;
    if (p.x < low.x || p.y < low.y || p.x > high.x || p.y > high.y) continue;
    if (std::ranges::count(markers.first(next), p, &Marker::image) > 0) continue;

    edges.clear();
    std::erase_if(cells, [&](const auto& entry) {
      const auto& [cell, circle] = entry;
      if (!circle.holds(p)) return false;
      edges.insert(edges.end(), {{cell[0], cell[1]}, {cell[0], cell[2]}, {cell[1], cell[2]}});
      return true;
    });
    std::ranges::sort(edges);
    for (const auto& edge : edges) {
      const bool on_rim = std::ranges::count(edges, edge) == 1;
      if (on_rim) add({edge.first, edge.second, next});
    }
  }

  std::vector<Cell> result;
  for (const auto& entry : cells) result.push_back(entry.first);
  return result;
}

// One direction of the mesh. A grid of buckets lists the few cells that may hold a point.
class PiecewiseMap {
 public:
  PiecewiseMap(std::span<const Cell> cells, std::span<const Marker> markers, Side from, Side to)
      : side_(static_cast<int>(kBucketsPerCellSide * std::sqrt(cells.size())) + 1),
        buckets_(static_cast<std::size_t>(side_) * side_) {
    const PixelPoint extent = markers[3].image - markers[0].image;
    to_bucket_ = Affine2::scaling(side_ / extent.x, side_ / extent.y) *
                 Affine2::translation(-1 * markers[0].image);
    for (const Cell& cell : cells) {
      const Affine2 span = span_of(cell, markers, from);
      if (span.determinant() == 0) continue;
      list_in_buckets(to_bucket_ * span, static_cast<int>(facets_.size()));
      facets_.push_back({span.inverse(), span_of(cell, markers, to)});
    }
  }

  PixelPoint operator()(PixelPoint p) const {
    const PixelPoint at = to_bucket_(p);
    if (!(at.x >= 0 && at.y >= 0 && at.x < side_ && at.y < side_)) return p;
    for (const int index : buckets_[static_cast<int>(at.y) * side_ + static_cast<int>(at.x)]) {
      const Facet& facet = facets_[index];
      const PixelPoint unit = facet.to_unit(p);
      if (unit.x >= -kEdgeSlack && unit.y >= -kEdgeSlack && unit.x + unit.y <= 1 + kEdgeSlack) {
        return facet.from_unit(unit);
      }
    }
    return p;
  }

 private:
  // Leaves about two cells in a bucket.
  static constexpr double kBucketsPerCellSide = 1.5;

  struct Facet {
    Affine2 to_unit;
    Affine2 from_unit;
  };

  void list_in_buckets(const Affine2& span, int index) {
    const auto covered = [&](double origin, double u, double v) {
      const auto [low, high] = std::minmax({origin, origin + u, origin + v});
      return std::pair(static_cast<int>(std::clamp(low, 0.0, side_ - 1.0)),
                       static_cast<int>(std::clamp(high, 0.0, side_ - 1.0)));
    };
    const auto [left, right] = covered(span.tx, span.a11, span.a12);
    const auto [top, bottom] = covered(span.ty, span.a21, span.a22);

    // A long cell's box holds many buckets that lie wholly beyond one of its edges.
    const Affine2 to_unit = span.inverse();
    const auto reach = [](double x, double y) { return (std::abs(x) + std::abs(y)) / 2; };
    const double reach_u = reach(to_unit.a11, to_unit.a12) + kEdgeSlack;
    const double reach_v = reach(to_unit.a21, to_unit.a22) + kEdgeSlack;
    const double reach_sum =
        reach(to_unit.a11 + to_unit.a21, to_unit.a12 + to_unit.a22) + kEdgeSlack;
    for (int row = top; row <= bottom; ++row) {
      for (int column = left; column <= right; ++column) {
        const PixelPoint centre = to_unit({column + 0.5, row + 0.5});
        if (centre.x >= -reach_u && centre.y >= -reach_v && centre.x + centre.y <= 1 + reach_sum) {
          buckets_[row * side_ + column].push_back(index);
        }
      }
    }
  }

  int side_;
  Affine2 to_bucket_;
  std::vector<std::vector<int>> buckets_;
  std::vector<Facet> facets_;
};

}  // namespace

struct Mesh::Triangulation {
  // The four corners come first.
  std::vector<Marker> markers;
  std::vector<Cell> cells;
  int folded_cells;
};

struct Mesh::Tables {
  struct Direction {
    Side from;
    Side to;
    std::once_flag built;
    std::optional<PiecewiseMap> map;

    PixelPoint operator()(const Triangulation& all, PixelPoint p) {
      std::call_once(built, [&] { map.emplace(all.cells, all.markers, from, to); });
      return (*map)(p);
    }
  };
  Direction forward{&Marker::image, &Marker::plane};
  Direction backward{&Marker::plane, &Marker::image};
};

Mesh::Mesh() = default;
Mesh::~Mesh() = default;

Mesh::Mesh(const Mesh& other) { *this = other; }

Mesh& Mesh::operator=(const Mesh& other) {
  triangles_ = other.triangles_;
  tables_ = triangles_ ? std::make_unique<Tables>() : nullptr;
  return *this;
}

Mesh::Mesh(double width, double height, std::vector<Marker> markers) {
  if (markers.empty()) return;
  if (!(width > 0 && height > 0 && std::isfinite(width * height))) {
    throw std::invalid_argument("markers need an image of positive width and height");
  }
  for (const Marker& marker : markers) {
    if (!std::isfinite(length(marker.plane) + length(marker.image))) {
      throw std::invalid_argument("a marker's position is not a finite number");
    }
  }

  const auto corner = [&](double x, double y) {
    return Marker{{x * width, y * height}, {x * width, y * height}};
  };
  markers.insert(markers.begin(),
                 {corner(-0.1, -0.1), corner(1.1, -0.1), corner(-0.1, 1.1), corner(1.1, 1.1)});
  const std::vector<Cell> cells = triangulate(markers);
  const auto folded = std::ranges::count_if(cells, [&](const Cell& cell) {
    return span_of(cell, markers, &Marker::image).determinant() *
               span_of(cell, markers, &Marker::plane).determinant() <=
           0;
  });
  triangles_ = std::make_shared<const Triangulation>(
      Triangulation{markers, cells, static_cast<int>(folded)});
  tables_ = std::make_unique<Tables>();
}

PixelPoint Mesh::operator()(PixelPoint in_image) const {
  return triangles_ ? tables_->forward(*triangles_, in_image) : in_image;
}

PixelPoint Mesh::inverse(PixelPoint on_plane) const {
  return triangles_ ? tables_->backward(*triangles_, on_plane) : on_plane;
}

std::span<const Marker> Mesh::markers() const {
  return triangles_ ? std::span(triangles_->markers).subspan(4) : std::span<const Marker>();
}

int Mesh::folded_cells() const { return triangles_ ? triangles_->folded_cells : 0; }

}  // namespace jetmatch
