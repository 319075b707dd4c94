#include "jetmatch/geometry/mesh.h"

#include <algorithm>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "jetmatch/geometry/affine.h"
#include "jetmatch/geometry/delaunay.h"

namespace jetmatch {
namespace {

// Which of a marker's two positions is meant.
using Side = PixelPoint Marker::*;

// How far outside a cell, as a share of its size, a point still counts as on its edge.
constexpr double kEdgeSlack = 1e-9;

Affine2 span_of(const Triangle& cell, std::span<const Marker> markers, Side side) {
  return jetmatch::span_of(markers[cell[0]].*side, markers[cell[1]].*side, markers[cell[2]].*side);
}

// Oldest first, as in VisuAlign. Where cells are folded, their order decides the inverse.
std::vector<Triangle> in_order_of_age(std::span<const Triangle> unordered) {
  std::vector<Triangle> cells(unordered.begin(), unordered.end());
  for (Triangle& cell : cells) std::ranges::sort(cell);
  std::ranges::sort(cells, {},
                    [](const Triangle& cell) { return std::tie(cell[2], cell[0], cell[1]); });
  return cells;
}

// One direction of the mesh. A grid of buckets lists the few cells that may hold a point.
class PiecewiseMap {
 public:
  PiecewiseMap(std::span<const Triangle> cells, std::span<const Marker> markers, Side from, Side to)
      : side_(static_cast<int>(kBucketsPerCellSide * std::sqrt(cells.size())) + 1),
        buckets_(static_cast<std::size_t>(side_) * side_) {
    const PixelPoint extent = markers[3].image - markers[0].image;
    to_bucket_ = Affine2::scaling(side_ / extent.x, side_ / extent.y) *
                 Affine2::translation(-1 * markers[0].image);
    for (const Triangle& cell : cells) {
      const Affine2 span = span_of(cell, markers, from);
      if (span.determinant() == 0) continue;
      list_in_buckets(to_bucket_ * span, static_cast<int>(facets_.size()));
      facets_.push_back({span.inverse(), span_of(cell, markers, to)});
    }
  }

  PixelPoint operator()(PixelPoint p) const {
    const Facet* facet = facet_at(p);
    return facet != nullptr ? facet->from_unit(facet->to_unit(p)) : p;
  }

  [[nodiscard]] StraightImage along(PixelPoint p, PixelPoint step) const {
    const Facet* facet = facet_at(p);
    if (facet == nullptr) return {p, step, 0};
    const PixelPoint unit = facet->to_unit(p);
    const PixelPoint rate = facet->to_unit.linear(step);
    const auto until = [](double left, double used) { return used > 0 ? left / used : HUGE_VAL; };
    return {facet->from_unit(unit), facet->from_unit.linear(rate),
            std::min({until(unit.x, -rate.x), until(unit.y, -rate.y),
                      until(1 - unit.x - unit.y, rate.x + rate.y)})};
  }

 private:
  // Leaves about two cells in a bucket.
  static constexpr double kBucketsPerCellSide = 1.5;

  struct Facet {
    Affine2 to_unit;
    Affine2 from_unit;
  };

  [[nodiscard]] const Facet* facet_at(PixelPoint p) const {
    const PixelPoint at = to_bucket_(p);
    if (!(at.x >= 0 && at.y >= 0 && at.x < side_ && at.y < side_)) return nullptr;
    for (const int index : buckets_[static_cast<int>(at.y) * side_ + static_cast<int>(at.x)]) {
      const PixelPoint unit = facets_[index].to_unit(p);
      if (unit.x >= -kEdgeSlack && unit.y >= -kEdgeSlack && unit.x + unit.y <= 1 + kEdgeSlack)
        return &facets_[index];
    }
    return nullptr;
  }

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
  std::vector<Triangle> cells;
  int folded_cells;
};

struct Mesh::Tables {
  struct Direction {
    Side from;
    Side to;
    std::once_flag built;
    std::optional<PiecewiseMap> map;

    const PiecewiseMap& of(const Triangulation& all) {
      std::call_once(built, [&] { map.emplace(all.cells, all.markers, from, to); });
      return *map;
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

  Delaunay delaunay({width, height});
  for (const Marker& marker : markers) delaunay.insert(marker.image);
  for (int corner = 0; corner < Delaunay::kCorners; ++corner) {
    const PixelPoint p = delaunay.points()[corner];
    markers.insert(markers.begin() + corner, {p, p});
  }
  const std::vector<Triangle> cells = in_order_of_age(delaunay.cells());
  const auto folded = std::ranges::count_if(cells, [&](const Triangle& cell) {
    return span_of(cell, markers, &Marker::image).determinant() *
               span_of(cell, markers, &Marker::plane).determinant() <=
           0;
  });
  triangles_ = std::make_shared<const Triangulation>(
      Triangulation{markers, cells, static_cast<int>(folded)});
  tables_ = std::make_unique<Tables>();
}

PixelPoint Mesh::operator()(PixelPoint in_image) const {
  return triangles_ ? tables_->forward.of(*triangles_)(in_image) : in_image;
}

StraightImage Mesh::along(PixelPoint in_image, PixelPoint step) const {
  if (!triangles_) return {in_image, step, HUGE_VAL};
  return tables_->forward.of(*triangles_).along(in_image, step);
}

PixelPoint Mesh::inverse(PixelPoint on_plane) const {
  return triangles_ ? tables_->backward.of(*triangles_)(on_plane) : on_plane;
}

std::span<const Marker> Mesh::markers() const {
  return triangles_ ? std::span(triangles_->markers).subspan(Delaunay::kCorners)
                    : std::span<const Marker>();
}

int Mesh::folded_cells() const { return triangles_ ? triangles_->folded_cells : 0; }

}  // namespace jetmatch
