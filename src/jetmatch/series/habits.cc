#include "jetmatch/series/habits.h"

#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/placement/fit_warp.h"

namespace jetmatch {
namespace {

// More sections than this do not make the angle better: what remains is the brain's own shape.
constexpr std::size_t kMostPilots = 16;
// Fewer sections than this have no habits but their angle.
constexpr std::size_t kLeastForHabits = 4;
constexpr double kMajority = 0.75;
// Two angles are told apart if each has this many pilots, and they lie this many degrees and this
// many of their deviations apart. One brain's own shape gives its ends other angles than its
// middle, so groups that do not share their depths must lie twice as many apart.
constexpr std::size_t kLeastAtAnAngle = 3;
constexpr double kDistinctAnglesDeg = 5;
constexpr double kDistinctAngleDeviations = 4;
// Two groups are distinct if each lies this many of its deviations from zero.
constexpr double kDistinctTwins = 2.5;
constexpr int kMostRounds = 12;
constexpr double kSettledDeg = 0.05;
// Steps often fall short, because the measured curvature is too high.
constexpr double kStepGain = 1.5;
// Sections of one series stretch by this much, and a wrong size costs at most that similarity.
constexpr double kLeastScaleSd = 0.05;
constexpr double kScaleStrength = 0.08;

struct Pilot {
  const Member* member = nullptr;
  const Specimen* specimen = nullptr;
  RefinedFit fit;
  Stance stance;
  double lead = 0;
};

std::vector<Pilot> place_pilots(const Placer& placer, std::span<const Member> members) {
  std::vector<Pilot> pilots(std::min(members.size(), kMostPilots));
  placer.run.for_each("finding the cutting angle", pilots.size(), [&](std::size_t i) {
    const Member& member = members[spread_index(i, pilots.size(), members.size())];
    const Location location = locate(placer.album, placer.views, *member.specimen, member.known);
    if (location.fits.empty()) return;
    const RefinedFit& best = location.fits.front();
    pilots[i] = {&member, member.specimen, best, stance_of(best, placer.views), location.lead};
  });
  std::erase_if(pilots, [](const Pilot& pilot) { return pilot.member == nullptr; });
  // The surest ones lead, but never fewer than half.
  const double least = std::min(
      kClearLead, median_of(measured(pilots, [](const Pilot& pilot) { return pilot.lead; })));
  std::erase_if(pilots, [&](const Pilot& pilot) { return pilot.lead < least; });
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

// Takes out the smaller of two groups that were cut at distinct angles, if there are such.
std::vector<Pilot> split_by_angle(std::vector<Pilot>& pilots, const AtlasViews& views) {
  const auto apart = [&](Tilt a, Tilt b) {
    // A twin, on the other face or side, has the same angle.
    const double sign = views.cutting() == CuttingPlane::kSagittal ? -1 : 1;
    return std::min(std::hypot(a.ml_deg - b.ml_deg, a.dv_deg - b.dv_deg),
                    std::hypot(a.ml_deg + b.ml_deg, a.dv_deg - sign * b.dv_deg));
  };
  Tilt first;
  Tilt second;
  double least = HUGE_VAL;
  for (const Pilot& a : pilots) {
    for (const Pilot& b : pilots) {
      double sum = 0;
      for (const Pilot& p : pilots)
        sum += std::min(apart(p.stance.tilt, a.stance.tilt), apart(p.stance.tilt, b.stance.tilt));
      if (sum < least) std::tie(least, first, second) = std::tie(sum, a.stance.tilt, b.stance.tilt);
    }
  }
  std::vector<Pilot> most;
  std::vector<Pilot> others;
  for (const Pilot& p : pilots)
    (apart(p.stance.tilt, first) <= apart(p.stance.tilt, second) ? most : others).push_back(p);
  if (most.size() < others.size()) std::swap(most, others);
  if (others.size() < kLeastAtAnAngle) return {};
  const double deviation = least / static_cast<double>(pilots.size() - 2);
  const auto depths_of = [&](const std::vector<Pilot>& group) {
    return measured(group, [&](const Pilot& pilot) { return views.depth_of(pilot.fit.plane); });
  };
  const DepthRange core{quantile_of(depths_of(most), 0.15), quantile_of(depths_of(most), 0.85)};
  const auto within =
      std::ranges::count_if(depths_of(others), [&](double um) { return core.holds(um); });
  const double needed = kDistinctAngleDeviations * (2 * within >= std::ssize(others) ? 1 : 2);
  if (apart(first, second) < std::max(kDistinctAnglesDeg, needed * deviation)) return {};
  pilots = std::move(most);
  return others;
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
  double gain = kStepGain;
  cv::Vec2d last_step;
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
    cv::Vec2d step = curvature.solve(gradient, cv::DECOMP_CHOLESKY);
    // A step back shows that the last went too far.
    if (step.dot(last_step) < 0) gain /= 2;
    last_step = step *= gain;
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
  std::vector<Pilot> others = split_by_angle(pilots, placer.views);
  const Tilt tilt = cutting_angle(placer, std::move(pilots));
  // Two brains need share nothing else either.
  if (!others.empty())
    return Habits{.tilt = tilt, .other_tilt = cutting_angle(placer, std::move(others))};
  return habits_of(tilt, examples);
}

Habits habits_of(Tilt tilt, std::span<const Example> examples) {
  if (examples.size() < kLeastForHabits) return {tilt};
  return {tilt, common_scale(examples), common_rotation(examples), commonly_half(examples)};
}

void adopt(const Habits& habits, Member& member) {
  Constraints& known = member.known;
  known.tilt_ml_deg = habits.tilt.ml_deg;
  known.tilt_dv_deg = habits.tilt.dv_deg;
  known.usual_rotation_deg = habits.rotation_deg;
  known.usually_half = habits.half;
  if (habits.log_scale) {
    known.log_scale = habits.log_scale;
    known.log_scale->value += stated_log_scale(member.pixel_size_um);
  }
}

void locate_with(const Habits& habits, const Placer& placer, Member& member) {
  adopt(habits, member);
  member.locate(placer);
  if (!habits.other_tilt || !member.fit) return;
  Member other = member;
  adopt({*habits.other_tilt}, other);
  other.locate(placer);
  if (other.fit && other.fit->score > member.fit->score) member = std::move(other);
}

bool angle_changes_once(std::span<const Member> members) {
  // Small sections at the ends show no angle, so one change in ten sections is forgiven.
  std::size_t changes = 0;
  for (std::size_t i = 1; i < members.size(); ++i)
    changes += members[i].known.tilt_dv_deg != members[i - 1].known.tilt_dv_deg ? 1 : 0;
  return changes <= 1 + members.size() / 10;
}

}  // namespace jetmatch
