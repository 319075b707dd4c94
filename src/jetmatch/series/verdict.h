#pragma once

#include <optional>

#include "jetmatch/placement/locate.h"
#include "jetmatch/series/depth_chain.h"

namespace jetmatch {

// A depth farther than this from another is a different answer, not a less exact one.
inline constexpr double kRivalUnits = 5;

// Finer than the album's, and reaching beyond the brain, as a series may.
[[nodiscard]] DepthGrid belief_grid(const AtlasViews& views);

// The similarity that makes one fit e times as likely as another. The more of a section that no
// plane explains, the less a small difference means.
[[nodiscard]] double score_per_nat(const RefinedFit& fit);

// What a section's picture says of each depth of belief_grid(). It must have a fit.
[[nodiscard]] DepthCurve log_likelihood_of(const Location& location, const Constraints& known,
                                           const AtlasViews& views);

// A belief in a few numbers.
struct Verdict {
  // The mean of the likeliest peak.
  double depth_um = 0;
  // Two of it hold the truth 19 times in 20.
  double sd_um = 0;
  // The chance of any rival depth, and the likeliest of them.
  double rival_chance = 0;
  double rival_um = 0;
  // As in DepthBelief. Only a section of a series in order has an expected depth.
  double astray = 0;
  double soundness = 1;
  std::optional<double> expected_um;
};

[[nodiscard]] Verdict verdict_of(const DepthBelief& belief, const RefinedFit& best,
                                 const AtlasViews& views);

}  // namespace jetmatch
