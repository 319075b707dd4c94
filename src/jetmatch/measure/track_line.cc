#include "jetmatch/measure/track_line.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace jetmatch {
namespace {

constexpr int kMostRounds = 50;
constexpr double kSettledUm = 0.01;
constexpr double kSettledRadians = 1e-6;

// Tukey's weight. Unlike Cauchy's it ends, so the next shank has no pull at all.
double weight_of(const TrackPoint& p, const TrackLine& line, double reach_um) {
  const MicronPoint off = cross(p.point - line.origin, line.direction);
  const double nearness = 1 - dot(off, off) / (reach_um * reach_um);
  return nearness > 0 ? nearness * nearness * p.contrast : 0;
}

}  // namespace

TrackLine refit_line(const TrackLine& start, std::span<const TrackPoint> points, double reach_um) {
  TrackLine line = start;
  for (int round = 0; round < kMostRounds; ++round) {
    double total = 0;
    MicronPoint centre;
    for (const TrackPoint& p : points) {
      const double weight = weight_of(p, line, reach_um);
      total += weight;
      centre = centre + weight * p.point;
    }
    if (total == 0) break;
    centre = 1 / total * centre;
    // One step of the power method, which for points along a line is nearly all of the way.
    MicronPoint axis;
    for (const TrackPoint& p : points) {
      const MicronPoint arm = p.point - centre;
      axis = axis + weight_of(p, line, reach_um) * dot(arm, line.direction) * arm;
    }
    if (length(axis) < kSettledUm) break;
    const TrackLine last = std::exchange(line, {centre, 1 / length(axis) * axis});
    if (last.distance(centre) < kSettledUm &&
        length(last.direction - line.direction) < kSettledRadians)
      break;
  }
  return line;
}

double support_of(const TrackLine& line, std::span<const TrackPoint> points, double reach_um) {
  double sum = 0;
  for (const TrackPoint& p : points) sum += weight_of(p, line, reach_um);
  return sum;
}

std::vector<TrackPoint> points_near(const TrackLine& line, std::span<const TrackPoint> points,
                                    double reach_um) {
  std::vector<TrackPoint> near;
  std::ranges::copy_if(points, std::back_inserter(near),
                       [&](const TrackPoint& p) { return line.distance(p.point) < reach_um; });
  return near;
}

double scatter_about(const TrackLine& line, std::span<const TrackPoint> points) {
  double sum = 0;
  for (const TrackPoint& p : points) sum += std::pow(line.distance(p.point), 2);
  return points.empty() ? 0 : std::sqrt(sum / static_cast<double>(points.size()));
}

}  // namespace jetmatch
