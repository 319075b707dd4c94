#include "jetmatch/stacking/doubt.h"

#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/series/chain.h"
#include "jetmatch/stacking/damage.h"

namespace jetmatch::serial {
namespace {

// Unrelated sections agree up to about this well.
constexpr double kChanceAgreement = 0.3;
// Sections with like outlines agree better, so a joint also breaks if it is this much weaker than
// is usual nearby.
constexpr double kBreakingDrop = 0.33;
// Neighbours that disagree by this share of a section's diameter have not settled where it lies.
constexpr double kLargestError = 0.03;

}  // namespace

std::vector<double> best_agreements(int sections, std::span<const Link> links) {
  std::vector<double> best(sections);
  for (const Link& link : links) {
    for (const int i : {link.first, link.second}) best[i] = std::max(best[i], link.agreement);
  }
  return best;
}

std::vector<std::string> doubts_of_sections(const Series& series, std::span<const Piece> poses,
                                            std::span<const double> agreements, Run& run) {
  const std::vector<double> damage = find_damage(series, poses, run);
  std::vector<std::string> doubts(series.size());
  for (int i = 0; i < series.size(); ++i) {
    if (agreements[i] < kChanceAgreement) {
      doubts[i] = "it matches none of its neighbours";
    } else if (damage[i] > 0) {
      doubts[i] = fmt::format("{:.0f}% of it is unlike its neighbours: torn, folded or soiled?",
                              100 * damage[i]);
    }
  }
  return doubts;
}

void add_doubts_of_joints(const Series& series, std::span<const Link> links,
                          std::span<const double> errors, std::span<std::string> doubts) {
  // Joint i is between sections i and i + 1, and is as good as the best sound link across it.
  std::vector<double> joints(series.size() - 1);
  for (const Link& link : links) {
    if (!doubts[link.first].empty() || !doubts[link.second].empty()) continue;
    for (int i = link.first; i < link.second; ++i) joints[i] = std::max(joints[i], link.agreement);
  }
  bool after_sound = false;
  for (int i = 0; i < series.size(); ++i) {
    const bool sound = doubts[i].empty();
    if (sound && after_sound &&
        joints[i - 1] < std::max(kChanceAgreement, usual_near(joints, i - 1) - kBreakingDrop)) {
      doubts[i] = "the series breaks here: it and what follows match poorly with what went before";
    } else if (sound && errors[i] > kLargestError * series.slices[i].diameter) {
      doubts[i] = "its neighbours disagree on where it lies";
    }
    after_sound |= sound;
  }
}

}  // namespace jetmatch::serial
