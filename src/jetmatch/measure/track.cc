#include "jetmatch/measure/track.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

constexpr double kStepsPerVoxel = 25;
// A line that falls by less than this (the sine of 20°) may have come from either end.
constexpr double kLevelSlope = 0.34;
// Points of one section that are closer than this share their placement's error.
constexpr double kSharedErrorUm = 1000;

double step_in(const Labels& labels) {
  const MicronPoint voxel = labels.grid.voxel_um;
  return std::min({voxel.ap, voxel.dv, voxel.ml}) / kStepsPerVoxel;
}

// From the first labelled place, since a track may leave the brain and go on, as under the cortex.
std::optional<TrackLine> entering(const TrackLine& line, const Atlas& atlas) {
  const double middle = line.along(atlas.centre());
  const double half = length(atlas.extent_um) / 2;
  const double step = step_in(atlas.labels);
  for (double um = middle - half; um < middle + half; um += step) {
    if (atlas.labels.at(line.at(um)) != kOutside) return TrackLine{line.at(um), line.direction};
  }
  return std::nullopt;
}

}  // namespace

std::optional<TrackLine> from_entry(const TrackLine& line, std::span<const TrackPoint> points,
                                    const Atlas& atlas) {
  const MicronPoint down = std::copysign(1.0, line.direction.dv) * line.direction;
  const std::optional<TrackLine> from_above = entering({line.origin, down}, atlas);
  if (!from_above || down.dv >= kLevelSlope) return from_above;
  const TrackLine from_below = entering({line.origin, -1 * down}, atlas).value_or(*from_above);
  const auto depth = [&](const TrackLine& way) {
    return median_of(measured(points, [&](const TrackPoint& p) { return way.along(p.point); }));
  };
  return depth(from_below) < depth(*from_above) ? from_below : from_above;
}

std::vector<RegionRun> runs_along(const TrackLine& line, double length_um, const Labels& labels) {
  std::vector<RegionRun> runs;
  const double steps = std::ceil(length_um / step_in(labels));
  for (double i = 0; i < steps; ++i) {
    const RegionIndex region = labels.at(line.at((i + 0.5) / steps * length_um));
    if (runs.empty() || runs.back().region != region)
      runs.push_back({i / steps * length_um, 0, region});
    runs.back().to_um = (i + 1) / steps * length_um;
  }
  return runs;
}

double direction_error_deg(const Track& track) {
  std::map<std::pair<std::size_t, double>, std::vector<double>> groups;
  for (const TrackPoint& p : track.points) {
    const double um = track.line.along(p.point);
    groups[{p.section, std::floor(um / kSharedErrorUm)}].push_back(um);
  }
  std::vector<double> places;
  for (const auto& [key, group] : groups) places.push_back(median_of(group));
  if (places.size() == 1) places = groups.begin()->second;
  const double middle = median_of(places);
  double leverage = 0;
  for (const double um : places) leverage += (um - middle) * (um - middle);
  const double placed =
      median_of(measured(track.points, [](const TrackPoint& p) { return p.error_um; }));
  const double error = std::max(placed, scatter_about(track.line, track.points));
  return to_degrees(std::atan2(error, std::sqrt(leverage)));
}

}  // namespace jetmatch
