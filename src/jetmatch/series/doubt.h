#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/series/member.h"

namespace jetmatch {

// A fit farther than this from another is a different answer, not a less exact one.
inline constexpr double kRivalUnits = 5;
// A margin at which a section is rarely wrong.
inline constexpr double kClearMargin = 0.012;

// The best fit at another depth than a given one.
struct Rival {
  double depth_um = 0;
  // How far its score is below the given fit's.
  double margin = 0;
};

[[nodiscard]] Rival rival_of(const Fit& fit, const Location& location, const AtlasViews& views);

// How much the depths of sections like this one scatter, if their cutting angle is known.
[[nodiscard]] double scatter_um(const RefinedFit& fit, const AtlasViews& views);

// Whether a member's fit is good and distinct enough to stand with no help from its neighbours.
[[nodiscard]] bool is_convincing(const Member& member, const AtlasViews& views);

// Whether the members as a set are from another species, plane or organ.
[[nodiscard]] bool misfit_as_a_set(const Placer& placer, std::span<const Member> members);

struct Doubt {
  double depth_sd_um = 0;
  // Empty if nobody needs to look.
  std::vector<std::string> reasons;
};

// Weighs all the evidence on a member that has a fit.
[[nodiscard]] Doubt weigh(const Member& member, std::span<const NodeVote> votes, bool set_misfits,
                          const AtlasViews& views);

}  // namespace jetmatch
