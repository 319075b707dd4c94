#include "jetmatch/shapes/identification.h"

#include <cmath>

namespace jetmatch {

Identification Classifier::classify(const Description& probe, std::span<const std::size_t> entries,
                                    Run& run) const {
  // Turns the model's scores into ones for which larger is better, and back.
  const float sign = model.is_distance() ? -1 : 1;
  std::vector<Contender> contenders(entries.size());
  std::vector<Identification::Ranked> fits(entries.size());
  run.for_each(entries.size(), [&](std::size_t i) {
    ShapeMatch match = match_shape(gallery.entries[entries[i]].graph, probe, model);
    for (float& score : match.node_scores) score *= sign;
    fits[i] = {.strain = match.strain, .rotation = match.rotation, .scale = match.scale};
    contenders[i] = {sign * match.score, std::move(match.node_scores),
                     positions.empty() ? std::nullopt : positions[entries[i]]};
  });

  const Decision decision = decide(contenders, probe.graph, rule);
  const auto rule_score = [&](std::size_t i) {
    if (rule == Decide::kVote)
      return decision.votes[i] / static_cast<double>(decision.winners.size());
    if (decision.mean_position)
      return 0 - std::abs(*contenders[i].position - *decision.mean_position);
    return sign * contenders[i].score;
  };
  Identification result{.mean_position = decision.mean_position, .lattice = probe.graph.lattice};
  for (const std::size_t i : decision.order) {
    if (top > 0 && std::ssize(result.ranking) == top) break;
    result.ranking.push_back({entries[i], rule_score(i), sign * contenders[i].score,
                              decision.votes[i], fits[i].strain, fits[i].rotation, fits[i].scale});
  }
  result.winners.resize(decision.winners.size());
  for (std::size_t node = 0; node < decision.winners.size(); ++node) {
    if (const auto i = decision.winners[node]) {
      result.winners[node] = {entries[*i], sign * contenders[*i].node_scores[node]};
    }
  }
  result.best = match_shape(gallery.entries[result.ranking.front().entry].graph, probe, model);
  return result;
}

}  // namespace jetmatch
