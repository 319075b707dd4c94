#include "jetmatch/stacking/start.h"

#include <algorithm>

#include "jetmatch/stacking/join.h"

namespace jetmatch::serial {
namespace {

// A doubtful pair is bridged by pairs up to this far apart.
constexpr int kLongestBridge = 3;
// A pair is doubtful if it agrees less than this, or this much less than the pairs around it.
constexpr double kDoubtfulAgreement = 0.6;
constexpr double kNotableDrop = 0.08;
// Careless mounting turns a section by less than this against the one before.
constexpr double kCarelessTurn = to_radians(50);
// Before any is seen, so many steps are taken to have been turned at random.
constexpr double kStepsBeforeHabit = 2;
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
  const Overlay& same = pair.overlays[0].front();
  const Overlay& turned = pair.overlays[1].front();
  const double best = std::max(same.agreement, turned.agreement);
  const double belief =
      std::clamp((best - kChanceAgreement) / (kTellingAgreement - kChanceAgreement), 0.05, 1.0);
  return belief * (cost_of(turned) - cost_of(same));
}

bool turns_little(const Overlay& overlay) {
  return std::abs(shape_of(overlay.map)[0]) < kCarelessTurn;
}

// The log odds that a small turn gains, by how alike this series' sections were mounted.
double habit_of(std::span<const PairSearch> steps) {
  constexpr double kByChance = kCarelessTurn / std::numbers::pi;
  double little = kStepsBeforeHabit * kByChance;
  double far = kStepsBeforeHabit - little;
  for (const PairSearch& step : steps) ++(turns_little(step.overlays[0].front()) ? little : far);
  return std::max(0.0, std::log(little / far * (1 - kByChance) / kByChance));
}

void favour_small_turns(std::span<PairSearch> pairs, double habit) {
  for (PairSearch& pair : pairs) {
    for (std::vector<Overlay>& overlays : pair.overlays) {
      for (Overlay& overlay : overlays) overlay.evidence += turns_little(overlay) ? habit : 0;
      std::ranges::stable_sort(overlays, std::greater(), &Overlay::evidence);
    }
  }
}

// Pairs that pass over sections that are doubtful on both sides, or over one doubtful step.
std::vector<PairSearch> bridges_over(std::span<const PairSearch> steps) {
  const int count = static_cast<int>(steps.size());
  const auto agreement = [&](int i) { return steps[i].overlays[0].front().agreement; };
  std::vector<bool> doubtful(count);
  for (int i = 0; i < count; ++i) {
    double around = 1;
    for (const int other : {i - 2, i + 2}) {
      if (other >= 0 && other < count) around = std::min(around, agreement(other));
    }
    doubtful[i] = agreement(i) < std::max(kDoubtfulAgreement, around - kNotableDrop) ||
                  cost_of_turning(steps[i]) < -kFaceChangeCost / 4 ||
                  !is_decisive({i, i + 1, steps[i].overlays[0]});
  }
  std::vector<PairSearch> bridges;
  for (int span = 2; span <= kLongestBridge; ++span) {
    for (int i = 0; i + span <= count; ++i) {
      if (std::count(doubtful.begin() + i, doubtful.begin() + i + span, true) >= span - 1)
        bridges.push_back({i, i + span});
    }
  }
  return bridges;
}

std::vector<PairSearch> search_pairs(const Series& series, Model model, Viewer& viewer, Run& run) {
  const auto searched = [&](std::vector<PairSearch> pairs) {
    run.for_each(pairs.size(), [&](std::size_t i) {
      pairs[i] = search_pair(series, pairs[i].first, pairs[i].second, model, viewer);
    });
    return pairs;
  };
  std::vector<PairSearch> pairs;
  for (int i = 1; i < series.size(); ++i) pairs.push_back({i - 1, i});
  pairs = searched(std::move(pairs));
  const double habit = habit_of(pairs);
  std::ranges::move(searched(bridges_over(pairs)), std::back_inserter(pairs));
  favour_small_turns(pairs, habit);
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
  std::vector<Piece> faces;
  for (const bool mirrored : down) faces.push_back({Affine2::scaling(mirrored ? -1 : 1, 1)});
  std::vector<Joint> joints;
  std::vector<bool> convincing(series.size());
  for (const auto& [first, second, overlays] : pairs) {
    joints.push_back({first, second, overlays[down[first] != down[second]]});
    if (joints.back().overlays.front().agreement >= kDoubtfulAgreement)
      convincing[first] = convincing[second] = true;
  }
  return {join_sections(std::move(faces), joints), std::move(convincing)};
}

}  // namespace jetmatch::serial
