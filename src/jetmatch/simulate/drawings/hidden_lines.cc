#include "jetmatch/simulate/drawings/hidden_lines.h"

#include <algorithm>
#include <map>
#include <optional>

namespace jetmatch {
namespace {

// Facets that differ by more than this meet in a crease; less is a curved surface.
constexpr double kCreaseAngle = to_radians(25);
// In the volumes' units, of which an object measures about ten.
constexpr double kRounding = 1e-6;
// Lines are tested for visibility in pieces this long, and shorter remains are dropped.
constexpr double kPieceLength = 0.02;
constexpr double kShortestStroke = 0.08;
// On the inside of a bend, the outline of a mesh zigzags just under its surface. It counts as seen
// down to this depth, and pieces are joined across gaps this wide.
constexpr double kSurfaceDepth = 0.012;
constexpr double kJoinedGap = 0.03;

using Segment = std::array<Point3, 2>;

struct Facet {
  std::array<Point3, 3> corners;
  Point3 normal;
  Point3 low;
  Point3 high;
};

std::vector<Facet> facets_of(const Polyhedron& mesh) {
  std::vector<Facet> facets;
  for (const auto& [i, j, k] : mesh.triangles) {
    const Point3 &a = mesh.points[i], &b = mesh.points[j], &c = mesh.points[k];
    Facet& facet = facets.emplace_back(Facet{{a, b, c}, cv::normalize((b - a).cross(c - a))});
    for (int axis = 0; axis < 3; ++axis) {
      facet.low[axis] = std::min({a[axis], b[axis], c[axis]}) - kRounding;
      facet.high[axis] = std::max({a[axis], b[axis], c[axis]}) + kRounding;
    }
  }
  return facets;
}

std::vector<Segment> creases_and_outline(const Polyhedron& mesh, const std::vector<Facet>& facets) {
  std::vector<Segment> segments;
  std::map<std::pair<int, int>, Point3> other_side;
  for (std::size_t i = 0; i < facets.size(); ++i) {
    const Point3& normal = facets[i].normal;
    for (int corner = 0; corner < 3; ++corner) {
      const int from = mesh.triangles[i][corner];
      const int to = mesh.triangles[i][(corner + 1) % 3];
      const auto [found, is_new] = other_side.emplace(std::minmax(from, to), normal);
      if (is_new || (normal[2] <= 0 && found->second[2] <= 0)) continue;
      if ((normal[2] > 0) != (found->second[2] > 0) ||
          normal.dot(found->second) < std::cos(kCreaseAngle)) {
        segments.push_back({mesh.points[from], mesh.points[to]});
      }
    }
  }
  return segments;
}

// Where a facet passes through another's plane. Nothing if it only rests on it.
std::optional<Segment> passage(const Facet& facet, const Facet& plane) {
  std::array<double, 3> heights;
  for (int i = 0; i < 3; ++i) heights[i] = plane.normal.dot(facet.corners[i] - plane.corners[0]);
  if (std::ranges::min(heights) > -kRounding || std::ranges::max(heights) < kRounding) return {};
  Segment segment;
  int ends = 0;
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    if ((heights[i] > 0) == (heights[j] > 0)) continue;
    segment[ends++] = facet.corners[i] + heights[i] / (heights[i] - heights[j]) *
                                             (facet.corners[j] - facet.corners[i]);
  }
  return segment;
}

std::optional<Segment> intersection(const Facet& a, const Facet& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (a.low[axis] > b.high[axis] || b.low[axis] > a.high[axis]) return {};
  }
  std::optional<Segment> in_a = passage(a, b);
  std::optional<Segment> in_b = passage(b, a);
  if (!in_a || !in_b) return {};
  const Point3 line = cv::normalize(a.normal.cross(b.normal));
  const auto along = [&](const Point3& p) { return p.dot(line); };
  std::ranges::sort(*in_a, {}, along);
  std::ranges::sort(*in_b, {}, along);
  const Segment shared = {std::ranges::max((*in_a)[0], (*in_b)[0], {}, along),
                          std::ranges::min((*in_a)[1], (*in_b)[1], {}, along)};
  if (along(shared[1]) - along(shared[0]) < kRounding) return {};
  return shared;
}

bool hides(const Facet& facet, const Point3& p) {
  if (p[0] < facet.low[0] || p[0] > facet.high[0] || p[1] < facet.low[1] || p[1] > facet.high[1] ||
      facet.normal.dot(p - facet.corners[0]) > -kSurfaceDepth) {
    return false;
  }
  for (int i = 0; i < 3; ++i) {
    const Point3& from = facet.corners[i];
    if ((facet.corners[(i + 1) % 3] - from).cross(p - from)[2] < 0) return false;
  }
  return true;
}

void add_visible(const Segment& segment, const std::vector<Facet>& front_facets,
                 std::vector<Segment>& visible) {
  const Point3 along = segment[1] - segment[0];
  const int pieces = cvCeil(cv::norm(along) / kPieceLength);
  const auto at = [&](double piece) { return segment[0] + piece / pieces * along; };
  bool was_seen = false;
  for (int i = 0; i < pieces; ++i) {
    const Point3 middle = at(i + 0.5);
    const bool seen = std::ranges::none_of(
        front_facets, [&](const Facet& facet) { return hides(facet, middle); });
    if (seen && !was_seen) visible.push_back({at(i), at(i)});
    if (seen) visible.back()[1] = at(i + 1);
    was_seen = seen;
  }
}

PixelPoint on_page(const Point3& p) { return {p[0], -p[1]}; }

// Lengthens a stroke at its end by the unused segment that turns least, while there is one.
void extend(std::vector<PixelPoint>& points, std::vector<Segment>& unused) {
  while (true) {
    const PixelPoint heading = points.back() - points[points.size() - 2];
    auto best = unused.end();
    PixelPoint next;
    double straightest = -HUGE_VAL;
    for (auto segment = unused.begin(); segment != unused.end(); ++segment) {
      for (int end = 0; end < 2; ++end) {
        if (length(on_page((*segment)[end]) - points.back()) > kJoinedGap) continue;
        const PixelPoint onward = on_page((*segment)[1 - end]) - on_page((*segment)[end]);
        const double straightness = dot(heading, onward) / std::max(length(onward), kRounding);
        if (straightness <= straightest) continue;
        straightest = straightness;
        best = segment;
        next = on_page((*segment)[1 - end]);
      }
    }
    if (best == unused.end()) return;
    points.push_back(next);
    unused.erase(best);
  }
}

void add_strokes(std::vector<Segment> unused, int part, Drawing& drawing) {
  while (!unused.empty()) {
    Stroke stroke{{on_page(unused.back()[0]), on_page(unused.back()[1])}, part};
    unused.pop_back();
    extend(stroke.points, unused);
    std::ranges::reverse(stroke.points);
    extend(stroke.points, unused);
    if (contour_length(stroke) >= kShortestStroke) drawing.push_back(std::move(stroke));
  }
}

}  // namespace

Drawing visible_lines(std::span<const Polyhedron> volumes) {
  std::vector<std::vector<Facet>> facets;
  std::vector<Facet> front_facets;
  for (const Polyhedron& mesh : volumes) {
    std::ranges::copy_if(facets.emplace_back(facets_of(mesh)), std::back_inserter(front_facets),
                         [](const Facet& facet) { return facet.normal[2] > 0; });
  }
  Drawing drawing;
  for (std::size_t part = 0; part < volumes.size(); ++part) {
    std::vector<Segment> segments = creases_and_outline(volumes[part], facets[part]);
    // The curve of a joint belongs to the later volume, which is the one attached.
    for (std::size_t earlier = 0; earlier < part; ++earlier) {
      for (const Facet& own : facets[part]) {
        for (std::size_t i = 0; own.normal[2] > 0 && i < facets[earlier].size(); ++i) {
          if (const auto joint = intersection(own, facets[earlier][i])) segments.push_back(*joint);
        }
      }
    }
    std::vector<Segment> visible;
    for (const Segment& segment : segments) add_visible(segment, front_facets, visible);
    add_strokes(std::move(visible), static_cast<int>(part), drawing);
  }
  return drawing;
}

}  // namespace jetmatch
