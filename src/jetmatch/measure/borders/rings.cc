#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "jetmatch/measure/borders/borders.h"

namespace jetmatch {
namespace {

// In pixels. Rounding two points to hundredths brings them 0.015 nearer at most.
constexpr double kClearance = 0.03;
// In pixels; a cell of this side holds a few segments.
constexpr int kCellSide = 12;

double turn(PixelPoint a, PixelPoint b) { return a.x * b.y - a.y * b.x; }

// Positive if it runs clockwise on the screen.
double area_of(const Ring& ring) {
  double twice = 0;
  for (std::size_t i = 2; i < ring.size(); ++i)
    twice += turn(ring[i - 1] - ring[0], ring[i] - ring[0]);
  return twice / 2;
}

struct BorderSegment {
  std::array<PixelPoint, 2> ends;
  // The same for two segments only where they are joined.
  std::array<int, 2> knots;
  cv::Rect2d box;

  [[nodiscard]] bool grazes_end_of(const BorderSegment& other, int end) const {
    if (other.knots[end] == knots[0] || other.knots[end] == knots[1]) return false;
    const PixelPoint along = ends[1] - ends[0];
    const PixelPoint to = other.ends[end] - ends[0];
    const PixelPoint gap = to - std::clamp(dot(to, along) / dot(along, along), 0.0, 1.0) * along;
    return !(dot(gap, gap) > kClearance * kClearance);
  }
  [[nodiscard]] bool parts(const BorderSegment& other) const {
    const PixelPoint along = ends[1] - ends[0];
    return turn(along, other.ends[0] - ends[0]) * turn(along, other.ends[1] - ends[0]) < 0;
  }
};

bool collide(const BorderSegment& a, const BorderSegment& b) {
  const auto shared =
      std::ranges::count(a.knots, b.knots[0]) + std::ranges::count(a.knots, b.knots[1]);
  return shared > 1 || (shared == 0 && a.parts(b) && b.parts(a)) || a.grazes_end_of(b, 0) ||
         a.grazes_end_of(b, 1) || b.grazes_end_of(a, 0) || b.grazes_end_of(a, 1);
}

std::vector<BorderSegment> segments_of(std::span<const ZoneBorder> borders) {
  std::vector<BorderSegment> segments;
  // Junctions have the numbers from 0 up.
  int knot = kNoJunction;
  for (const ZoneBorder& border : borders) {
    const int first = border.is_loop() ? --knot : border.from;
    const int last = border.is_loop() ? first : border.to;
    for (std::size_t i = 1; i < border.points.size(); ++i) {
      const PixelPoint a = border.points[i - 1];
      const PixelPoint b = border.points[i];
      const int from = i == 1 ? first : knot;
      segments.push_back(
          {{a, b},
           {from, i + 1 == border.points.size() ? last : --knot},
           {std::min(a.x, b.x) - kClearance, std::min(a.y, b.y) - kClearance,
            std::abs(a.x - b.x) + 2 * kClearance, std::abs(a.y - b.y) + 2 * kClearance}});
    }
  }
  return segments;
}

}  // namespace

SidesByZone sides_of(std::span<const ZoneBorder> borders) {
  SidesByZone sides;
  for (const ZoneBorder& border : borders) {
    sides[border.left].push_back({&border, true});
    sides[border.right].push_back({&border, false});
  }
  return sides;
}

std::vector<Ring> join_sides(std::vector<BorderSide> sides) {
  const auto start_of = [](BorderSide side) {
    return side.left ? side.border->to : side.border->from;
  };
  std::ranges::stable_sort(sides, {}, start_of);
  std::vector<bool> joined(sides.size());
  std::vector<Ring> rings;
  for (std::size_t first = 0; first < sides.size(); ++first) {
    if (joined[first]) continue;
    Ring& ring = rings.emplace_back();
    for (std::size_t i = first; !joined[i];) {
      joined[i] = true;
      const auto [border, left] = sides[i];
      const std::vector<PixelPoint>& points = border->points;
      left ? ring.insert(ring.end(), points.rbegin(), points.rend() - 1)
           : ring.insert(ring.end(), points.begin(), points.end() - 1);
      if (border->is_loop()) break;
      i = std::ranges::lower_bound(sides, left ? border->from : border->to, {}, start_of) -
          sides.begin();
    }
  }
  return rings;
}

Nesting nest_rings(std::vector<Ring> rings) {
  struct Shape {
    Contours ring;
    double area;
    cv::Rect2d box;
  };
  std::vector<Shape> shapes;
  for (Ring& ring : rings) {
    Shape& shape = shapes.emplace_back(Shape{Contours(1), area_of(ring)});
    shape.ring[0] = std::move(ring);
    shape.box = bounds_of(shape.ring);
  }
  std::ranges::stable_sort(shapes, {}, [](const Shape& shape) { return -std::abs(shape.area); });

  Nesting nesting;
  std::vector<std::size_t> polygon_of(shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    const PixelPoint p = shapes[i].ring[0][0];
    // One more than the index of the smallest ring around it.
    std::size_t around = i;
    while (around > 0 &&
           !(shapes[around - 1].box.contains({p.x, p.y}) && encloses(shapes[around - 1].ring, p)))
      --around;
    const bool within = around > 0 && shapes[around - 1].area > 0;
    const bool is_outline = shapes[i].area > 0;
    if (within == is_outline) nesting.strays.push_back(shapes[i].box);
    if (is_outline) {
      polygon_of[i] = nesting.polygons.size();
      nesting.polygons.push_back(shapes[i].ring);
    } else if (within) {
      nesting.polygons[polygon_of[around - 1]].push_back(shapes[i].ring[0]);
    }
  }
  return nesting;
}

std::vector<cv::Rect2d> collisions_of(std::span<const ZoneBorder> borders, cv::Size size) {
  const std::vector<BorderSegment> segments = segments_of(borders);
  const int columns = size.width / kCellSide + 1;
  const int rows = size.height / kCellSide + 1;
  const auto cell_at = [&](cv::Point2d p) {
    return cv::Point(std::clamp(static_cast<int>(p.x / kCellSide), 0, columns - 1),
                     std::clamp(static_cast<int>(p.y / kCellSide), 0, rows - 1));
  };
  // Each cell's segments are a list that runs through `entries`.
  struct Entry {
    int segment;
    int next;
  };
  std::vector<Entry> entries;
  cv::Mat1i heads(rows, columns, -1);
  std::vector<int> last_met(segments.size(), -1);
  std::vector<cv::Rect2d> found;
  for (int i = 0; i < std::ssize(segments); ++i) {
    const cv::Rect2d& box = segments[i].box;
    const cv::Point low = cell_at(box.tl());
    const cv::Point high = cell_at(box.br());
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        for (int entry = heads(y, x); entry >= 0; entry = entries[entry].next) {
          const int other = entries[entry].segment;
          if (std::exchange(last_met[other], i) == i) continue;
          const cv::Rect2d common = box & segments[other].box;
          if (!common.empty() && collide(segments[i], segments[other])) found.push_back(common);
        }
        entries.push_back({i, std::exchange(heads(y, x), static_cast<int>(entries.size()))});
      }
    }
  }
  return found;
}

}  // namespace jetmatch
