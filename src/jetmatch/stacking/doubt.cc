#include "jetmatch/stacking/doubt.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jetmatch/series/chain.h"
#include "jetmatch/stacking/damage.h"

namespace jetmatch::serial {
namespace {

// Unrelated sections agree up to about this well.
constexpr double kChanceAgreement = 0.3;
// Unrelated fields reach about this significance at the scale that they share best.
constexpr double kChanceSignificance = 8;
// Sections with like outlines agree better, so a joint also breaks if it is this much weaker than
// is usual nearby.
constexpr double kBreakingDrop = 0.33;
// Neighbours that disagree by this share of a section's diameter have not settled where it lies.
constexpr double kLargestError = 0.03;

// Any two outlines share their coarsest scale, but in a field one shared scale is proof.
bool beats_chance(const Series& series, const Link& link) {
  if (series.slices[link.first].kind == Slice::Kind::kOutlined)
    return link.agreement >= kChanceAgreement;
  return link.significance >= kChanceSignificance;
}

}  // namespace

std::vector<double> best_agreements(int sections, std::span<const Link> links) {
  std::vector<double> best(sections);
  for (const Link& link : links) {
    for (const int i : {link.first, link.second}) best[i] = std::max(best[i], link.agreement);
  }
  return best;
}

std::vector<std::string> doubts_of_sections(const Series& series, std::span<const Piece> poses,
                                            std::span<const Link> links, Run& run) {
  std::vector<bool> matched(series.size());
  for (const Link& link : links) {
    if (beats_chance(series, link)) matched[link.first] = matched[link.second] = true;
  }
  const std::vector<double> damage = find_damage(series, poses, run);
  std::vector<std::string> doubts(series.size());
  for (int i = 0; i < series.size(); ++i) {
    if (!matched[i]) {
      doubts[i] = "it matches none of its neighbours";
    } else if (damage[i] > 0) {
      doubts[i] = fmt::format("{:.0f}% of it is unlike its neighbours: torn, folded or soiled?",
                              100 * damage[i]);
    }
  }
  return doubts;
}

void add_doubts_of_joints(const Series& series, std::span<const Link> links,
                          std::span<const double> errors, std::span<int> blocks,
                          std::span<std::string> doubts) {
  // Joint i is between sections i and i + 1, and is as good as the best sound link across it. It
  // is compared with links as long as the shortest of those.
  std::vector<double> joints(series.size() - 1);
  std::vector<int> shortest(joints.size(), series.size());
  std::map<int, std::vector<double>> by_length;
  for (const Link& link : links) {
    by_length[link.second - link.first].push_back(link.agreement);
    if (!doubts[link.first].empty() || !doubts[link.second].empty()) continue;
    for (int i = link.first; i < link.second; ++i) {
      joints[i] = std::max(joints[i], link.agreement);
      shortest[i] = std::min(shortest[i], link.second - link.first);
    }
  }
  const auto breaks = [&](int i) {
    const auto alike = by_length.find(shortest[i]);
    return alike != by_length.end() && joints[i] < usual_near(alike->second, i) - kBreakingDrop;
  };
  for (int i = 0; i < series.size(); ++i) {
    if (!doubts[i].empty()) continue;
    if (i > 0 && breaks(i - 1)) {
      for (int& block : blocks.subspan(i)) block += series.size();
    } else if (errors[i] > kLargestError * series.slices[i].diameter) {
      doubts[i] = "its neighbours disagree on where it lies";
    }
  }
}

void add_doubts_of_blocks(std::span<const int> blocks, int reference,
                          std::span<std::string> doubts) {
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    if (blocks[i] == blocks[reference]) continue;
    doubts[i] += doubts[i].empty() ? "" : "; ";
    doubts[i] += "it lies beyond a doubtful joint, and may be turned wrongly";
  }
}

}  // namespace jetmatch::serial
