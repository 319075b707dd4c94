#include "jetmatch/stacking/join.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace jetmatch::serial {
namespace {

// Turns closer than this are one turn, measured roughly.
constexpr double kSameTurn = to_radians(35);
// The log odds over every other turn from which a turn is believed.
constexpr double kSureEvidence = 3;

// One overlay, as a way to lay one group of sections on another.
struct Vote {
  const Joint* joint;
  const Overlay* overlay;
  // From the frame of the group that moves to that of the group that stays.
  Affine2 move;
  double turn = shape_of(move)[0];
};

struct Verdict {
  Affine2 move;
  // Log odds over the likeliest other turn.
  double margin = 0;
};

bool same_turn(const Vote& a, const Vote& b) {
  return std::abs(std::remainder(a.turn - b.turn, 2 * std::numbers::pi)) < kSameTurn;
}

// Sections that are farther apart say less, and much of it again.
double weight_of(const Joint& joint) { return 1.0 / (joint.second - joint.first); }

// The votes of one joint lie together, the likeliest first.
Verdict verdict_of(std::span<const Vote> votes) {
  std::vector<double> totals;
  std::vector<const Vote*> most_alike;
  for (const Vote& proposed : votes) {
    double total = 0;
    const Vote* alike = nullptr;
    const Joint* counted = nullptr;
    for (const Vote& vote : votes) {
      if (vote.joint == counted || !same_turn(vote, proposed)) continue;
      counted = vote.joint;
      total += weight_of(*vote.joint) * vote.overlay->evidence;
      if (!alike || vote.overlay->agreement > alike->overlay->agreement) alike = &vote;
    }
    totals.push_back(total);
    most_alike.push_back(alike ? alike : &proposed);
  }
  const auto best = std::ranges::max_element(totals) - totals.begin();
  double rival = 0;
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (!same_turn(*most_alike[i], *most_alike[best])) rival = std::max(rival, totals[i]);
  }
  return {most_alike[best]->move, totals[best] - rival};
}

struct Merger : Verdict {
  int stays = 0;
  int moves = 0;
};

// One for each two groups that a joint connects, the surest first.
std::vector<Merger> mergers_of(std::span<const int> groups, std::span<const Piece> poses,
                               std::span<const Joint> joints) {
  std::map<std::pair<int, int>, std::vector<Vote>> votes;
  for (const Joint& joint : joints) {
    const int first = groups[joint.first];
    const int second = groups[joint.second];
    if (first == second) continue;
    for (const Overlay& overlay : joint.overlays) {
      const Affine2 forward =
          poses[joint.second].affine * overlay.map * poses[joint.first].affine.inverse();
      votes[std::minmax(first, second)].push_back(
          {&joint, &overlay, first < second ? forward.inverse() : forward});
    }
  }
  std::vector<Merger> mergers;
  for (const auto& [ends, cast] : votes)
    mergers.push_back({verdict_of(cast), ends.first, ends.second});
  std::ranges::stable_sort(mergers, std::greater(), &Merger::margin);
  return mergers;
}

}  // namespace

bool is_decisive(const Joint& joint) {
  std::vector<Vote> votes;
  for (const Overlay& overlay : joint.overlays) votes.push_back({&joint, &overlay, overlay.map});
  return verdict_of(votes).margin >= 2 * kSureEvidence;
}

Joined join_sections(std::vector<Piece> poses, std::span<const Joint> joints) {
  std::vector<int> groups(poses.size());
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<int> blocks;
  for (std::vector<Merger> mergers; !(mergers = mergers_of(groups, poses, joints)).empty();) {
    if (blocks.empty() && mergers.front().margin < kSureEvidence) blocks = groups;
    // A group that has just grown has new votes to hear, and so may any unsure merger.
    std::vector<bool> changed(poses.size());
    for (const Merger& merger : mergers) {
      if (merger.margin < kSureEvidence && &merger != mergers.data()) break;
      if (changed[merger.stays] || changed[merger.moves]) continue;
      changed[merger.stays] = changed[merger.moves] = true;
      for (std::size_t i = 0; i < poses.size(); ++i) {
        if (groups[i] != merger.moves) continue;
        groups[i] = merger.stays;
        poses[i].affine = merger.move * poses[i].affine;
      }
    }
  }
  return {std::move(poses), blocks.empty() ? groups : blocks};
}

}  // namespace jetmatch::serial
