#include "jetmatch/measure/dye_walk.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// A line is walked in steps. One is in sight if a section passes this near, and has dye if a ridge
// is this near along the line.
constexpr double kStepUm = 10;
constexpr double kSightUm = 60;
constexpr double kLitUm = 50;
// Dye that has not spread shows only this near to a section, so only there can it be missed.
constexpr double kSureSightUm = 45;
// A step gains 1 if it has this share of the dye of the brighter ridges. One without dye costs
// little, since sections lose their dye. But a gap starts at full cost, to outweigh a speck.
constexpr double kFullDye = 0.5;
constexpr double kBareCost = 0.2;
constexpr double kUnseenCost = 0.05;
constexpr double kSpeckUm = 200;
// Specks and lint line up by chance for less than this length, or this share of a longer line.
constexpr double kLeastDyeUm = 800;
constexpr double kLeastDyeShare = 0.3;
// Vessels and layers of cells are fainter than this, as a multiple of the tissue's brightness.
constexpr double kLeastBrightness = 1.3;
// A line that never gets this far below the surface is the tissue's rim.
constexpr double kLeastBurialUm = 600;
// The tip is judged against the dye on this much of the track's end. Ridges run on beyond it by
// this share of the dye's spread.
constexpr double kEndUm = 200;
constexpr double kOverrun = 0.6;

using Points = std::vector<TrackPoint>;

double distance_to(const Plane& plane, MicronPoint p) {
  const MicronPoint normal = cross(plane.right, plane.down);
  return std::abs(dot(p - plane.origin, normal)) / length(normal);
}

bool in_sight(MicronPoint p, const SectionPlanes& planes, double sight_um = kSightUm) {
  return std::ranges::any_of(
      planes, [&](const auto& section) { return distance_to(section.second, p) < sight_um; });
}

// Whether some of it has brain on all six sides.
bool is_buried(const TrackLine& line, double end_um, const Labels& labels) {
  for (double um = 0; um <= end_um; um += kLitUm) {
    bool buried = true;
    for (int side = 0; side < 6; ++side) {
      MicronPoint p = line.at(um);
      p[side / 2] += side % 2 == 0 ? kLeastBurialUm : -kLeastBurialUm;
      buried &= labels.at(p) != kOutside;
    }
    if (buried) return true;
  }
  return false;
}

// The dye's brightness at each step.
std::vector<double> profile_along(const TrackLine& line, const Points& near) {
  std::vector<double> profile;
  for (const TrackPoint& p : near) {
    const double um = line.along(p.point);
    if (um < 0) continue;
    const auto last = static_cast<std::size_t>((um + kLitUm) / kStepUm);
    profile.resize(std::max(profile.size(), last + 1));
    for (auto i = static_cast<std::size_t>(std::max(0.0, um - kLitUm) / kStepUm); i <= last; ++i)
      profile[i] = std::max(profile[i], p.contrast);
  }
  return profile;
}

// From the entry to the likeliest end of the dye.
struct Walk {
  double end_um = 0;
  // The dye's brightness at each step that a section shows.
  std::vector<double> shown;
};

Walk walk_along(const TrackLine& line, const Points& near, const SectionPlanes& planes,
                const Labels& labels) {
  const double full =
      kFullDye * quantile_of(measured(near, [](const auto& p) { return p.contrast; }), 0.75);
  Walk walk;
  std::size_t shown_to_end = 0;
  double most = 0;
  double gain = 0;
  double gap_um = 0;
  for (double um = 0; const double contrast : profile_along(line, near)) {
    const bool shown = in_sight(line.at(um), planes, contrast > 0 ? kSightUm : kSureSightUm) &&
                       labels.at(line.at(um)) != kOutside;
    um += kStepUm;
    if (shown) walk.shown.push_back(contrast);
    gap_um = contrast > 0 ? 0 : gap_um + (shown ? kStepUm : 0);
    const double bare_cost = contrast == 0 && gap_um <= kSpeckUm ? 1 : kBareCost;
    gain += std::lerp(shown ? -bare_cost : -kUnseenCost, 1.0, std::min(1.0, contrast / full));
    if (gain <= most) continue;
    most = gain;
    walk.end_um = um;
    shown_to_end = walk.shown.size();
  }
  walk.shown.resize(shown_to_end);
  return walk;
}

// Where the dye falls to half. If the sections lose sight of the track there, it ends on average
// halfway to where they would show it again.
void find_tip(Track& track, const SectionPlanes& planes) {
  const auto along = [&](const TrackPoint& p) { return track.line.along(p.point); };
  const double last = along(std::ranges::max(track.points, {}, along));
  Points end = track.points;
  std::erase_if(end, [&](const TrackPoint& p) { return along(p) < last - kEndUm; });
  const TrackPoint brightest = std::ranges::max(end, {}, &TrackPoint::contrast);
  std::erase_if(end, [&](const TrackPoint& p) { return p.contrast < brightest.contrast / 2; });
  const double faded = along(std::ranges::max(end, {}, along));

  double unseen = 0;
  while (unseen < kLeastDyeUm && !in_sight(track.line.at(faded + kLitUm + unseen), planes))
    unseen += kStepUm;
  if (unseen == 0) {
    track.length_um = faded - kOverrun * std::min(brightest.spread_um, kEndUm);
  } else if (unseen < kLeastDyeUm) {
    track.length_um = faded + unseen / 2;
  } else {
    track.length_um = faded;
    track.doubt("no section shows what lies beyond its tip, so it may go deeper");
  }
}

}  // namespace

bool is_shown(MicronPoint p, const Plane& plane) { return distance_to(plane, p) < kSightUm; }

std::optional<DyedTrack> follow_dye(const TrackLine& start, std::span<const TrackPoint> ridges,
                                    const SectionPlanes& planes, const Atlas& atlas) {
  TrackLine line = start;
  Points own = points_near(line, ridges, 2 * kDyeReachUm);
  Walk walk;
  // The second fit is without whatever lies on the line beyond the tip.
  for (int pass = 0; pass < 2; ++pass) {
    line = refit_line(line, own, kDyeReachUm);
    const Points near = points_near(line, own, kDyeReachUm);
    const std::optional<TrackLine> entering = from_entry(line, near, atlas);
    if (!entering) return std::nullopt;
    line = *entering;
    walk = walk_along(line, near, planes, atlas.labels);
    std::erase_if(own, [&](const TrackPoint& p) { return line.along(p.point) > walk.end_um; });
  }
  DyedTrack track{{.line = line, .points = points_near(line, own, kDyeReachUm)},
                  median_of(walk.shown)};
  std::erase(walk.shown, 0);
  const double dye_um = kStepUm * static_cast<double>(walk.shown.size());
  if (track.brightness < kLeastBrightness ||
      dye_um < std::max(kLeastDyeUm, kLeastDyeShare * walk.end_um) ||
      !is_buried(line, walk.end_um, atlas.labels))
    return std::nullopt;
  find_tip(track, planes);
  return track;
}

}  // namespace jetmatch
