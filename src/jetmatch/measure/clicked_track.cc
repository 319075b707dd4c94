#include "jetmatch/measure/clicked_track.h"

#include <algorithm>
#include <limits>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Lines are tried through each pair of so many points.
constexpr std::size_t kMostTried = 120;
// Points closer than this give no direction.
constexpr double kLeastSpanUm = 50;
// A point is a stray beyond this distance, or this many times the median one.
constexpr double kLeastStrayUm = 250;
constexpr double kStrayMedians = 4;
// Half the 250 µm between the shanks of a probe.
constexpr double kShankReachUm = 125;
// Fewer points line up by chance. Lines are distinct if they are this many scatters apart.
constexpr std::size_t kLeastOnLine = 4;
constexpr double kDistinctScatters = 4;
// A much lesser line this near to another is a part of it, on sections that are placed badly.
constexpr double kMisplacedUm = 600;

using Points = std::vector<TrackPoint>;

struct PointsOnLine {
  TrackLine line;
  Points points;
};

template <class Merit>
std::optional<TrackLine> best_line(std::span<const TrackPoint> points, const Merit& merit) {
  const std::size_t count = std::min(points.size(), kMostTried);
  const auto tried = [&](std::size_t i) {
    return points[spread_index(i, count, points.size())].point;
  };
  std::optional<TrackLine> best;
  double most = -std::numeric_limits<double>::infinity();
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (length(tried(i) - tried(j)) < kLeastSpanUm) continue;
      const TrackLine line = TrackLine::through(tried(i), tried(j));
      if (const double own = merit(line); own > most) {
        most = own;
        best = line;
      }
    }
  }
  return best;
}

double median_distance(const TrackLine& line, std::span<const TrackPoint> points) {
  return median_of(measured(points, [&](const TrackPoint& p) { return line.distance(p.point); }));
}

}  // namespace

std::optional<Track> track_through(std::span<const TrackPoint> points, const Atlas& atlas) {
  const std::optional<TrackLine> start = best_line(points, [&](const TrackLine& line) {
    double cost = 0;
    for (const TrackPoint& p : points)
      cost += cauchy_cost(std::pow(line.distance(p.point), 2), kShankReachUm * kShankReachUm);
    return -cost;
  });
  if (!start) return std::nullopt;
  const double reach = std::max(kLeastStrayUm, kStrayMedians * median_distance(*start, points));
  // Once the strays are out, the rest count nearly alike.
  const Points near = points_near(refit_line(*start, points, reach), points, reach);
  const std::optional<TrackLine> line =
      from_entry(refit_line(*start, near, 2 * reach), near, atlas);
  if (!line) return std::nullopt;
  Track track{.line = *line, .points = near, .strays = points.size() - near.size()};
  for (const TrackPoint& p : near)
    track.length_um = std::max(track.length_um, line->along(p.point));
  return track.length_um > 0 ? std::optional(track) : std::nullopt;
}

std::vector<Points> split_by_line(std::span<const TrackPoint> points) {
  std::vector<PointsOnLine> found;
  for (Points left(points.begin(), points.end()); left.size() >= kLeastOnLine;) {
    const std::optional<TrackLine> start = best_line(
        left, [&](const TrackLine& line) { return support_of(line, left, kShankReachUm); });
    if (!start) break;
    const TrackLine line = refit_line(*start, left, kShankReachUm);
    const Points own = points_near(line, left, kShankReachUm);
    if (own.size() < kLeastOnLine) break;
    std::erase_if(left,
                  [&](const TrackPoint& p) { return line.distance(p.point) < kShankReachUm; });
    const auto is_distinct = [&](const PointsOnLine& other) {
      const double scatter = scatter_about(other.line, other.points);
      const double apart = median_distance(other.line, own);
      return apart > kDistinctScatters * scatter &&
             (apart > kMisplacedUm || 2 * own.size() > other.points.size());
    };
    if (std::ranges::all_of(found, is_distinct)) found.push_back({line, own});
  }
  if (found.empty()) return {Points(points.begin(), points.end())};
  std::vector<Points> groups(found.size());
  for (const TrackPoint& p : points) {
    const auto nearest = std::ranges::min_element(
        found, {}, [&](const PointsOnLine& each) { return each.line.distance(p.point); });
    groups[nearest - found.begin()].push_back(p);
  }
  return groups;
}

}  // namespace jetmatch
