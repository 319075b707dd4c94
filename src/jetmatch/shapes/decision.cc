#include "jetmatch/shapes/decision.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "jetmatch/shapes/metric.h"

namespace jetmatch {

Words words(Decide) { return {"sum", "vote", "average"}; }

Decision decide(std::span<const Contender> candidates, const Graph& probe, Decide rule) {
  Decision decision{.order = std::vector<std::size_t>(candidates.size()),
                    .winners = std::vector<std::optional<std::size_t>>(probe.size()),
                    .votes = std::vector<int>(candidates.size())};
  std::vector<std::size_t>& order = decision.order;
  const auto rank_by = [&](const auto& merit) {
    std::ranges::stable_sort(order, std::greater{}, merit);
  };
  std::iota(order.begin(), order.end(), 0);
  rank_by([&](std::size_t i) { return candidates[i].score; });

  for (int node = 0; node < probe.size(); ++node) {
    if (is_blank(probe, node)) continue;
    const std::size_t winner = *std::ranges::max_element(
        order, {}, [&](std::size_t i) { return candidates[i].node_scores[node]; });
    decision.winners[node] = winner;
    ++decision.votes[winner];
  }

  if (rule == Decide::kVote) rank_by([&](std::size_t i) { return decision.votes[i]; });
  if (rule == Decide::kAverage) {
    const auto position = [&](std::size_t i) -> double { return candidates[i].position.value(); };
    const int voters = std::accumulate(decision.votes.begin(), decision.votes.end(), 0);
    double sum = 0;
    for (const std::size_t i : order) sum += decision.votes[i] * position(i);
    const double mean = voters > 0 ? sum / voters : position(order.front());
    decision.mean_position = mean;
    rank_by([&](std::size_t i) { return -std::abs(position(i) - mean); });
  }
  return decision;
}

}  // namespace jetmatch
