#include "jetmatch/simulate/dyes.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// Brightnesses are in grey levels, and spreads are standard deviations of a logarithm.
constexpr double kThicknessUm = 50;
constexpr double kTracerBrightness = 190;
constexpr double kGrainUm = 25;
constexpr double kGrainSpread = 0.25;

// A track's core is a Gaussian, in a faint and wider halo. Both change from patch to patch.
constexpr double kDyeBrightness = 200;
constexpr double kCoreUm = 45;
constexpr double kHaloUm = 110;
constexpr double kHaloShare = 0.15;
constexpr double kDyeReachUm = 700;
constexpr double kPatchUm = 200;
constexpr double kPatchSpread = 0.5;
constexpr double kWidthSpread = 0.25;
constexpr double kShareOfBarePatches = 0.1;
// Tissue wipes the probe as it goes in, and the dye pools where it enters.
constexpr double kShareLeftAtTip = 0.5;
constexpr double kPoolUm = 150;
constexpr double kShareWashedOut = 0.1;

constexpr int kSpecks = 15;
constexpr double kLargestSpeckUm = 45;
constexpr double kLongestLintUm = 600;
constexpr double kRimUm = 30;
constexpr double kRimBrightness = 90;
constexpr double kRimPatchUm = 800;

// Of random tracks. Lengths are shares of the brain's height.
constexpr double kSteepestSlope = 0.35;
constexpr double kShortestTrack = 0.35;
constexpr double kLongestTrack = 0.65;
constexpr double kClearanceUm = 600;
constexpr int kAttempts = 20000;
constexpr double kStepUm = 5;

// Factors around 1 that change over `um`.
Image mottle(const Slab& slab, double um, double spread, cv::RNG& random) {
  const double scale = std::min(1.0, slab.pixel_um / um);
  Image logs(cvCeil(slab.tissue.rows * scale), cvCeil(slab.tissue.cols * scale));
  random.fill(logs, cv::RNG::NORMAL, -spread * spread / 2, spread);
  cv::exp(logs, logs);
  return resized(logs, slab.tissue.size());
}

double distance_to(const SimulatedTrack& track, MicronPoint p) {
  const MicronPoint way = track.tip - track.entry;
  return length(p - track.entry -
                std::clamp(dot(p - track.entry, way) / dot(way, way), 0.0, 1.0) * way);
}

void add_track(const Slab& slab, const SimulatedTrack& track, Image& light) {
  const MicronPoint way = track.tip - track.entry;
  const double patches = length(way) / kPatchUm;
  cv::RNG random(track.seed);
  std::vector<double> brightness;
  std::vector<double> width;
  while (static_cast<double>(width.size()) < patches + 2) {
    const bool bare = random.uniform(0.0, 1.0) < kShareOfBarePatches;
    brightness.push_back(bare ? 0 : kDyeBrightness * std::exp(random.gaussian(kPatchSpread)));
    width.push_back(kCoreUm * std::exp(random.gaussian(kWidthSpread)));
  }
  const auto dye_at = [&](MicronPoint p) {
    const double share = std::clamp(dot(p - track.entry, way) / dot(way, way), 0.0, 1.0);
    const auto here = [&, at = share * patches](const std::vector<double>& values) {
      const auto i = static_cast<std::size_t>(at);
      return std::lerp(values[i], values[i + 1], at - std::floor(at));
    };
    const double off = distance_to(track, p);
    const double core = here(width) * (1 + std::exp(-share * length(way) / kPoolUm));
    return here(brightness) * std::lerp(1.0, kShareLeftAtTip, share) *
           (std::exp(-off * off / (2 * core * core)) + kHaloShare * std::exp(-off / kHaloUm));
  };
  const MicronPoint third = kThicknessUm / 3 * slab.normal;
  for (int i = 0; i < std::ssize(slab.points); ++i) {
    const MicronPoint p = slab.points[i];
    if (slab.tissue(i) == 0 || distance_to(track, p) > kDyeReachUm) continue;
    light(i) += static_cast<float>((dye_at(p - third) + dye_at(p) + dye_at(p + third)) / 3);
  }
}

Image dirt_on(const Slab& slab, cv::RNG& random) {
  Image dirt(slab.tissue.size(), 0);
  const auto anywhere = [&] {
    return cv::Point{random.uniform(0, dirt.cols), random.uniform(0, dirt.rows)};
  };
  const auto up_to = [&](double um) { return cvRound(random.uniform(0.0, um) / slab.pixel_um); };
  for (int i = 0; i < kSpecks; ++i) {
    const cv::Point centre = anywhere();
    const int radius = up_to(kLargestSpeckUm);
    cv::circle(dirt, centre, radius, kDyeBrightness * random.uniform(0.5, 2.0), cv::FILLED);
  }
  const cv::Point start = anywhere();
  const cv::Point lint{up_to(kLongestLintUm), up_to(kLongestLintUm)};
  cv::line(dirt, start, start + lint, kDyeBrightness);
  Image rim;
  cv::exp(distance_from(~without_holes(slab.tissue)) * (-slab.pixel_um / kRimUm), rim);
  rim.setTo(0, ~slab.tissue);
  return blurred(dirt + rim.mul(mottle(slab, kRimPatchUm, kPatchSpread, random), kRimBrightness),
                 0.6);
}

}  // namespace

SimulatedTrack track_through(const Atlas& atlas, MicronPoint above, MicronPoint tip,
                             std::uint64_t seed) {
  const MicronPoint up = 1 / length(above - tip) * (above - tip);
  SimulatedTrack track{tip + kStepUm * up, tip, seed};
  for (double um = kStepUm; um < length(atlas.extent_um); um += kStepUm) {
    if (atlas.labels.at(tip + um * up) != kOutside) track.entry = tip + um * up;
  }
  return track;
}

SimulatedTrack random_track(const Atlas& atlas, const Plane& first, const Plane& last,
                            std::span<const SimulatedTrack> others, std::uint64_t seed) {
  cv::RNG random(seed);
  const auto [low, high] = atlas.brain;
  const MicronPoint normal = cross(first.right, first.down);
  const auto is_cut = [&](MicronPoint p) {
    return dot(p - first.origin, normal) * dot(p - last.origin, normal) <= 0;
  };
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const MicronPoint tip{random.uniform(low.ap, high.ap), random.uniform(low.dv, high.dv),
                          random.uniform(low.ml, high.ml)};
    const MicronPoint up{random.uniform(-kSteepestSlope, kSteepestSlope), -1,
                         random.uniform(-kSteepestSlope, kSteepestSlope)};
    if (!is_cut(tip) || atlas.labels.at(tip) == kOutside) continue;
    const SimulatedTrack track = track_through(atlas, tip + up, tip, random.next());
    const double share = length(tip - track.entry) / (high.dv - low.dv);
    bool fits = is_cut(track.entry) && share >= kShortestTrack && share <= kLongestTrack;
    for (int tenth = 0; tenth <= 10; ++tenth) {
      const MicronPoint p = tip + tenth / 10.0 * (track.entry - tip);
      for (const SimulatedTrack& other : others) fits &= distance_to(other, p) > kClearanceUm;
      // Nobody aims along the brain's surface.
      for (const double aside : {-kClearanceUm / 2, kClearanceUm / 2})
        fits &= tenth > 5 || atlas.labels.at(p + MicronPoint{0, 0, aside}) != kOutside;
    }
    if (fits) return track;
  }
  throw std::invalid_argument(
      "these sections have no room for a random --track. Widen --depth-range, or give its ends.");
}

Image tracer_on(const Slab& slab, const SimulatedInjection& injection, std::uint64_t seed) {
  cv::RNG random(seed);
  Image light = mottle(slab, kGrainUm, kGrainSpread, random);
  for (int i = 0; i < std::ssize(slab.points); ++i) {
    const double radii = length(slab.points[i] - injection.centre) / injection.radius_um;
    // A full core with a soft edge.
    light(i) *= static_cast<float>(kTracerBrightness / (1 + std::pow(radii, 8)));
  }
  return light.setTo(0, ~slab.tissue);
}

Image dye_on(const Slab& slab, std::span<const SimulatedTrack> tracks, std::uint64_t seed) {
  cv::RNG random(seed);
  Image light(slab.tissue.size(), 0);
  if (random.uniform(0.0, 1.0) >= kShareWashedOut) {
    for (const SimulatedTrack& track : tracks) add_track(slab, track, light);
  }
  light = light.mul(mottle(slab, kGrainUm, kGrainSpread, random));
  return light + dirt_on(slab, random);
}

}  // namespace jetmatch
