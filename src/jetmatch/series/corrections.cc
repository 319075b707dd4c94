#include "jetmatch/series/corrections.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "jetmatch/series/landmarks.h"
#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

// Values this close to those found repeat them.
constexpr double kSameDepthUnits = 0.25;
constexpr double kSameAngleDeg = 0.05;

// How far the statement is from the fit; it repeats the fit up to 1.
double disagreement(const Member& member, const AtlasViews& views) {
  const Correction& stated = member.stated;
  const Stance stance = stance_of(*member.fit, views);
  const auto differs = [](std::optional<double> given, double found) {
    return given && degrees_apart(*given, found) > kSameAngleDeg;
  };
  if (!member.landmarks.empty() || differs(stated.tilt_ml_deg, stance.tilt.ml_deg) ||
      differs(stated.tilt_dv_deg, stance.tilt.dv_deg) ||
      differs(stated.rotation_deg, stance.rotation_deg)) {
    return HUGE_VAL;
  }
  const double depth_um = views.depth_of(member.fit->plane);
  return std::abs(stated.depth_um.value_or(depth_um) - depth_um) / kSameDepthUnits /
         views.unit_um();
}

void hold(const Placer& placer, Member& member) {
  const Correction& stated = member.stated;
  Constraints& known = member.known;
  if (stated.depth_um) known.depths = {*stated.depth_um, *stated.depth_um};
  if (stated.tilt_ml_deg) known.tilt_ml_deg = stated.tilt_ml_deg;
  if (stated.tilt_dv_deg) known.tilt_dv_deg = stated.tilt_dv_deg;
  known.rotation_deg = stated.rotation_deg;
  hold_to_landmarks(placer, {.tilt_ml_deg = stated.tilt_ml_deg, .tilt_dv_deg = stated.tilt_dv_deg},
                    member);
  member.locate(placer);
}

// A copy of our own table states each depth twice. The one that was changed is meant.
void settle_depth(Member& member, const AtlasViews& views) {
  Correction& stated = member.stated;
  if (!stated.bregma_mm) return;
  const double other_um = depth_at_bregma(*stated.bregma_mm, views);
  const auto same = [&](double a_um, double b_um) {
    return std::abs(a_um - b_um) <= kSameDepthUnits * views.unit_um();
  };
  if (stated.depth_um && same(*stated.depth_um, other_um)) return;
  const double found_um = member.fit ? views.depth_of(member.fit->plane) : HUGE_VAL;
  if (!stated.depth_um || same(*stated.depth_um, found_um)) {
    stated.depth_um = other_um;
  } else if (!same(other_um, found_um)) {
    throw std::invalid_argument(
        fmt::format("{}: depth_um is {:g}, but bregma_mm means {:.0f}. Keep one of the two.",
                    stated.where, *stated.depth_um, other_um));
  }
}

}  // namespace

double depth_at_bregma(double bregma_mm, const AtlasViews& views) {
  const auto at = [&](double depth_um) {
    return facts_of(views.upright({depth_um}), views.cutting(), views.atlas()).bregma_mm.value();
  };
  return 1000 * (bregma_mm - at(0)) / (at(1000) - at(0));
}

void obey_corrections(const Placer& placer, std::span<Member> members,
                      const std::function<void()>& reseat) {
  const AtlasViews& views = placer.views;
  std::vector<Member*> waiting;
  std::vector<std::pair<Member*, RefinedFit>> accepted;
  for (Member& member : members) {
    settle_depth(member, views);
    if (member.fit && member.stated.accept == true && disagreement(member, views) <= 1) {
      accepted.emplace_back(&member, *member.fit);
      member.stated.depth_um = member.stated.depth_um.value_or(views.depth_of(member.fit->plane));
    }
    if (member.fit || member.stated.depth_um) waiting.push_back(&member);
  }
  // The largest disagreements go first, since a small one may repeat what follows from them.
  const auto urgency = [&](const Member* m) { return m->fit ? disagreement(*m, views) : HUGE_VAL; };
  while (!waiting.empty()) {
    const double worst = urgency(std::ranges::max(waiting, {}, urgency));
    if (worst <= 1) break;
    const auto first = std::stable_partition(
        waiting.begin(), waiting.end(),
        [&](const Member* member) { return urgency(member) < std::max(worst / 2, 1.0); });
    const std::span now(first, waiting.end());
    placer.run.for_each("correcting", now.size(), [&](std::size_t i) { hold(placer, *now[i]); });
    waiting.erase(first, waiting.end());
    reseat();
  }
  for (const auto& [member, fit] : accepted) member->fit = fit;
  for (Member& member : members) {
    if (member.fit && member.stated.depth_um)
      member.fit->plane = views.at_depth(member.fit->plane, *member.stated.depth_um);
  }
}

}  // namespace jetmatch
