#include "jetmatch/series/habits.h"

#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/series/doubt.h"

#include "jetmatch/placement/fit_warp.h"

namespace jetmatch {
namespace {

// More sections than this do not make the angle better: what remains is the brain's own shape.
constexpr std::size_t kMostPilots = 16;
// Fewer sections than this have no habits but their angle.
constexpr std::size_t kLeastForHabits = 4;
constexpr double kMajority = 0.75;
// Two groups are distinct if each lies this many of its deviations from zero.
constexpr double kDistinctTwins = 2.5;
constexpr int kMostRounds = 12;
constexpr double kSettledDeg = 0.05;
// Steps fall short, because the measured curvature is too high.
constexpr double kStepGain = 1.5;
// Sections of one series stretch by this much, and a wrong size costs at most that similarity.
constexpr double kLeastScaleSd = 0.05;
constexpr double kScaleStrength = 0.08;

struct Pilot {
  const Member* member = nullptr;
  const Specimen* specimen = nullptr;
  RefinedFit fit;
  Stance stance;
  double margin = -1;
};

std::vector<Pilot> place_pilots(const Placer& placer, std::span<const Member> members) {
  std::vector<Pilot> pilots(std::min(members.size(), kMostPilots));
  placer.run.for_each("finding the cutting angle", pilots.size(), [&](std::size_t i) {
    const Member& member = members[(2 * i + 1) * members.size() / (2 * pilots.size())];
    const Location location = locate(placer.album, placer.views, *member.specimen, member.known);
    if (location.fits.empty()) return;
    const RefinedFit& best = location.fits.front();
    pilots[i] = {&member, member.specimen, best, stance_of(best, placer.views),
                 rival_of(best, location, placer.views).margin};
  });
  std::erase_if(pilots, [](const Pilot& pilot) { return pilot.member == nullptr; });
  // The surest ones lead, but never fewer than half.
  const double least = std::min(
      kClearMargin, median_of(measured(pilots, [](const Pilot& pilot) { return pilot.margin; })));
  std::erase_if(pilots, [&](const Pilot& pilot) { return pilot.margin < least; });
  return pilots;
}

Tilt median_tilt(std::span<const Pilot> pilots) {
  return {median_of(measured(pilots, [](const Pilot& p) { return p.stance.tilt.ml_deg; })),
          median_of(measured(pilots, [](const Pilot& p) { return p.stance.tilt.dv_deg; }))};
}

// Sections that lie face down, or sagittal ones from both hemispheres, show the series' angles with
// the opposite sign. If there are two such groups, this reflects the smaller onto the larger.
void unite_twins(std::span<Pilot> pilots, const AtlasViews& views) {
  const bool sagittal = views.cutting() == CuttingPlane::kSagittal;
  const auto signed_part = [&](const Pilot& pilot) {
    return PixelPoint{pilot.stance.tilt.ml_deg, sagittal ? pilot.stance.tilt.dv_deg : 0};
  };
  const auto support = [&](const Pilot& candidate) {
    double total = 0;
    for (const Pilot& pilot : pilots) {
      total += std::min(length(signed_part(pilot) - signed_part(candidate)),
                        length(signed_part(pilot) + signed_part(candidate)));
    }
    return total;
  };
  PixelPoint axis = signed_part(*std::ranges::min_element(pilots, {}, support));
  axis = (1 / (length(axis) + 1e-9)) * axis;
  const auto along = [&](const Pilot& pilot) { return dot(signed_part(pilot), axis); };
  if (median_of(measured(pilots, along)) < 0) axis = -1 * axis;
  // Mere scatter about zero must not be folded into an angle.
  const auto sizes = measured(pilots, [&](const Pilot& pilot) { return std::abs(along(pilot)); });
  if (!sagittal && median_of(sizes) < kDistinctTwins * robust_sd_of(sizes)) return;
  for (Pilot& pilot : pilots) {
    if (along(pilot) >= 0) continue;
    pilot.fit.plane = views.reflected(pilot.fit.plane);
    pilot.fit.extent = opposite(pilot.fit.extent);
    pilot.stance.tilt = tilt_of(views.cut_of(pilot.fit.plane));
  }
}

// The landscape of the two slopes when the depth follows them.
std::pair<cv::Vec2d, cv::Matx22d> over_slopes(const Landscape& landscape) {
  const auto& [g, h] = landscape;
  const cv::Vec2d coupling(h(0, 1), h(0, 2));
  const double compliance = 1 / (h(0, 0) + 1e-9);
  return {cv::Vec2d(g[1], g[2]) - compliance * g[0] * coupling,
          h.get_minor<2, 2>(1, 1) - compliance * (coupling * coupling.t())};
}

// Newton's method on the summed similarity, with each pilot's depth free.
Tilt best_common_tilt(const Placer& placer, std::span<Pilot> pilots, Tilt tilt) {
  const AtlasViews& views = placer.views;
  std::vector<std::optional<Refiner>> refiners(pilots.size());
  for (int round = 0; round < kMostRounds; ++round) {
    placer.run.for_each("finding the cutting angle", pilots.size(), [&](std::size_t i) {
      Pilot& pilot = pilots[i];
      if (!refiners[i]) refiners[i].emplace(views, *pilot.specimen, pilot.fit);
      pilot.fit = refiners[i]->refined(pilot.fit,
                                       {.tilt_ml_deg = tilt.ml_deg, .tilt_dv_deg = tilt.dv_deg}, 1);
    });
    const Cut cut = cut_at(0, tilt);
    // A weak pull towards no tilt, for series that cannot show theirs.
    constexpr double kPull = 0.5;
    cv::Vec2d gradient = -kPull * cv::Vec2d(cut.slope_right, cut.slope_down);
    cv::Matx22d curvature = kPull * cv::Matx22d::eye();
    for (const Pilot& pilot : pilots) {
      const auto [g, h] = over_slopes(pilot.fit.landscape);
      gradient += g;
      curvature += h;
    }
    cv::Vec2d step = kStepGain * curvature.solve(gradient, cv::DECOMP_CHOLESKY);
    const double degrees = to_degrees(cv::norm(step));
    step *= std::min(1.0, 2.5 / degrees);
    tilt = tilt_of({0, cut.slope_right + step[0], cut.slope_down + step[1]});
    if (degrees < kSettledDeg) break;
  }
  return tilt;
}

// A bend can pass for a tilt, so the angle is fitted again once the pilots' bends are taken out.
Tilt cutting_angle(const Placer& placer, std::vector<Pilot> pilots) {
  unite_twins(pilots, placer.views);
  const Tilt bent = best_common_tilt(placer, pilots, median_tilt(pilots));
  std::vector<std::optional<Specimen>> unbent(pilots.size());
  Warper warper(placer.views);
  placer.run.for_each("finding the cutting angle", pilots.size(), [&](std::size_t i) {
    const Member& member = *pilots[i].member;
    pilots[i].specimen =
        &unbent[i].emplace(warper.unbent({*member.as_mounted, member.pieces(), pilots[i].fit}));
  });
  return best_common_tilt(placer, pilots, bent);
}

double stated_log_scale(std::optional<double> pixel_um) { return std::log(pixel_um.value_or(1)); }

std::optional<Belief> common_scale(std::span<const Example> examples) {
  const auto scales = measured(examples, [](const Example& p) {
    return p.stance.log_scale - stated_log_scale(p.pixel_size_um);
  });
  const auto sizes_px = measured(examples, [](const Example& p) { return std::log(p.size_px); });
  // Pictures that were each resized to fill a frame show sections of one size, not of one scale.
  const double sd = robust_sd_of(scales);
  if (sd > 0.1 || sd > 0.02 + 0.6 * robust_sd_of(sizes_px)) return std::nullopt;
  return Belief{median_of(scales), std::max(sd, kLeastScaleSd), kScaleStrength};
}

std::optional<double> common_rotation(std::span<const Example> examples) {
  const auto share_near = [&](const Example& candidate) {
    return static_cast<double>(std::ranges::count_if(
               examples,
               [&](const Example& example) {
                 return degrees_apart(example.stance.rotation_deg, candidate.stance.rotation_deg) <
                        25;
               })) /
           static_cast<double>(examples.size());
  };
  const Example& best = *std::ranges::max_element(examples, {}, share_near);
  return share_near(best) >= kMajority ? std::optional(best.stance.rotation_deg) : std::nullopt;
}

std::optional<bool> commonly_half(std::span<const Example> examples) {
  const auto wholes = std::ranges::count(
      examples, Hemisphere::kWhole, [](const Example& example) { return example.stance.extent; });
  const double share = static_cast<double>(wholes) / static_cast<double>(examples.size());
  if (share >= kMajority) return false;
  return 1 - share >= kMajority ? std::optional(true) : std::nullopt;
}

}  // namespace

std::optional<Habits> learn_habits(const Placer& placer, std::span<const Member> members) {
  std::vector<Pilot> pilots = place_pilots(placer, members);
  if (pilots.empty()) return std::nullopt;
  std::vector<Example> examples;
  for (const Pilot& pilot : pilots) {
    examples.push_back({pilot.stance, pilot.member->pixel_size_um,
                        pilot.member->specimen->spreads().front().size()});
  }
  return habits_of(cutting_angle(placer, std::move(pilots)), examples);
}

Habits habits_of(Tilt tilt, std::span<const Example> examples) {
  if (examples.size() < kLeastForHabits) return {tilt};
  return {tilt, common_scale(examples), common_rotation(examples), commonly_half(examples)};
}

void adopt(const Habits& habits, Member& member) {
  Constraints& known = member.known;
  const Tilt tilt = known.imposed_on(habits.tilt);
  known.tilt_ml_deg = tilt.ml_deg;
  known.tilt_dv_deg = tilt.dv_deg;
  known.usual_rotation_deg = habits.rotation_deg;
  known.usually_half = habits.half;
  if (habits.log_scale) {
    known.log_scale = habits.log_scale;
    known.log_scale->value += stated_log_scale(member.pixel_size_um);
  }
}

}  // namespace jetmatch
