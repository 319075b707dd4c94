#include "jetmatch/stacking/start.h"

#include <algorithm>
#include <numeric>
#include <queue>

#include "jetmatch/stacking/search.h"

namespace jetmatch::serial {
namespace {

// A doubtful pair is bridged by pairs up to this far apart.
constexpr int kLongestBridge = 3;
// A pair is doubtful if it agrees less than this, or this much less than the pairs around it.
constexpr double kDoubtfulAgreement = 0.6;
constexpr double kNotableDrop = 0.08;
// Sections were mounted alike if, of at least so many steps, under this share turn far.
constexpr int kFewestForHabit = 6;
constexpr double kMostTurnedFar = 0.25;
// A pair says little of faces at the first agreement, and is believed from the second.
constexpr double kChanceAgreement = 0.45;
constexpr double kTellingAgreement = 0.75;
// Even perfect neighbours disagree this much. It keeps ratios of tiny mismatches from counting.
constexpr double kMismatchFloor = 0.04;
// Costs, in the logarithm of mismatch, of taking the face to change between two sections, and of
// taking one section to be face down. Chance differences in symmetric tissue must not pay them.
constexpr double kFaceChangeCost = 0.2;
constexpr double kFaceDownCost = 0.03;

double cost_of(const Overlay& overlay) { return std::log(1 - overlay.agreement + kMismatchFloor); }

// What a pair adds to the cost of its sections lying on opposite faces.
double cost_of_turning(const PairSearch& pair) {
  const auto& [same, turned] = pair.overlays;
  const double best = std::max(same.agreement, turned.agreement);
  const double belief =
      std::clamp((best - kChanceAgreement) / (kTellingAgreement - kChanceAgreement), 0.05, 1.0);
  return belief * (cost_of(turned) - cost_of(same));
}

std::vector<PairSearch> search_pairs(const Series& series, Model model, Viewer& viewer, Run& run) {
  std::vector<PairSearch> pairs;
  const int steps = series.size() - 1;
  for (int i = 0; i < steps; ++i) pairs.push_back({i, i + 1});
  std::vector<std::size_t> wanted(steps);
  std::iota(wanted.begin(), wanted.end(), 0);
  const auto search_wanted = [&](bool mounted_alike) {
    run.for_each(wanted.size(), [&](std::size_t i) {
      PairSearch& pair = pairs[wanted[i]];
      pair = search_pair(series, pair.first, pair.second, model, mounted_alike, viewer);
    });
    wanted.clear();
  };
  search_wanted(false);

  const auto turned_far = [](const PairSearch& pair) { return turns_far(pair.overlays[0].map); };
  const bool mounted_alike =
      steps >= kFewestForHabit && std::ranges::count_if(pairs, turned_far) < kMostTurnedFar * steps;
  std::vector<bool> doubtful(steps);
  for (int i = 0; i < steps; ++i) {
    const Overlay& same = pairs[i].overlays[0];
    double around = 1;
    for (const int other : {i - 2, i + 2}) {
      if (other >= 0 && other < steps)
        around = std::min(around, pairs[other].overlays[0].agreement);
    }
    doubtful[i] = same.agreement < std::max(kDoubtfulAgreement, around - kNotableDrop) ||
                  cost_of_turning(pairs[i]) < -kFaceChangeCost / 4;
    if (doubtful[i] && mounted_alike && turned_far(pairs[i])) wanted.push_back(i);
  }
  for (int span = 2; span <= kLongestBridge; ++span) {
    for (int i = 0; i + span <= steps; ++i) {
      // A bridge passes over sections that are doubtful on both sides, or over one doubtful step.
      const auto count = std::count(doubtful.begin() + i, doubtful.begin() + i + span, true);
      if (count < span - 1) continue;
      wanted.push_back(pairs.size());
      pairs.push_back({i, i + span});
    }
  }
  search_wanted(mounted_alike);
  return pairs;
}

// The faces that explain all pairs best, by dynamic programming. Bit k of a state is the face of
// the section k places back.
std::vector<bool> faces_down(const Series& series, std::span<const PairSearch> pairs,
                             bool may_infer) {
  constexpr unsigned kStates = 2U << kLongestBridge;
  std::vector<std::vector<const PairSearch*>> ending_at(series.size());
  for (const PairSearch& pair : pairs) ending_at[pair.second].push_back(&pair);

  std::array<double, kStates> costs{};
  std::vector<std::array<unsigned, kStates>> came_from(series.size());
  for (int i = 0; i < series.size(); ++i) {
    std::optional<bool> known = series.slices[i].mirrored;
    if (!may_infer) known = known.value_or(false);
    const std::array<double, kStates> before = costs;
    for (unsigned state = 0; state < kStates; ++state) {
      const auto down = [&](int back) { return (state >> back & 1U) != 0; };
      const unsigned rest = state >> 1;
      came_from[i][state] = before[rest + kStates / 2] < before[rest] ? rest + kStates / 2 : rest;
      double cost = before[came_from[i][state]];
      if (known && *known != down(0)) cost = HUGE_VAL;
      if (!known && down(0)) cost += kFaceDownCost;
      // What a person says of one section is no reason to turn its neighbours over.
      const bool stated = known || (i > 0 && series.slices[i - 1].mirrored);
      if (i > 0 && !stated && down(0) != down(1)) cost += kFaceChangeCost;
      for (const PairSearch* pair : ending_at[i]) {
        if (known || series.slices[pair->first].mirrored) continue;
        if (down(0) != down(i - pair->first)) cost += cost_of_turning(*pair);
      }
      costs[state] = cost;
    }
  }
  std::vector<bool> faces(series.size());
  auto state = static_cast<unsigned>(std::ranges::min_element(costs) - costs.begin());
  for (int i = series.size() - 1; i >= 0; state = came_from[i--][state])
    faces[i] = (state & 1U) != 0;
  return faces;
}

}  // namespace

Start starting_poses(const Series& series, Model model, Viewer& viewer, Run& run) {
  const std::vector<PairSearch> pairs = search_pairs(series, model, viewer, run);
  const std::vector<bool> down = faces_down(series, pairs, model != Model::kTranslation);
  std::vector<std::vector<std::pair<int, Overlay>>> neighbours(series.size());
  for (const PairSearch& pair : pairs) {
    const Overlay& overlay = pair.overlays[down[pair.first] != down[pair.second]];
    neighbours[pair.second].emplace_back(pair.first, overlay);
    neighbours[pair.first].emplace_back(pair.second,
                                        Overlay{overlay.map.inverse(), overlay.agreement});
  }

  // The tree of the pairs that agree best (Prim), so that no damaged section is a stepping stone.
  struct Step {
    double agreement;
    int section;
    Affine2 to_frame;
    bool operator<(const Step& other) const { return agreement < other.agreement; }
  };
  Start start{std::vector<Piece>(series.size()), std::vector<bool>(series.size())};
  std::vector<bool> reached(series.size());
  std::priority_queue<Step> steps;
  steps.push({1, 0, Affine2::scaling(down[0] ? -1 : 1, 1)});
  while (!steps.empty()) {
    const Step step = steps.top();
    steps.pop();
    if (reached[step.section]) continue;
    reached[step.section] = true;
    start.poses[step.section].affine = step.to_frame;
    for (const auto& [next, overlay] : neighbours[step.section]) {
      if (overlay.agreement >= kDoubtfulAgreement) start.convincing[step.section] = true;
      steps.push({overlay.agreement, next, step.to_frame * overlay.map});
    }
  }
  return start;
}

}  // namespace jetmatch::serial
