#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

// How the matches of one probe become a ranking (Okada and Lyons, section 3.2).
enum class Decide {
  kSum,      // By the score of the whole graph.
  kVote,     // By how many nodes like the entry best.
  kAverage,  // By nearness to the mean position of the entries that the nodes like best.
};
[[nodiscard]] Words words(Decide);

struct Contender {
  // Larger is better, for the graph and for each node.
  double score = 0;
  std::vector<float> node_scores;
  // Along the album. Only kAverage needs it.
  std::optional<int> position;
};

struct Decision {
  // Candidates, best first.
  std::vector<std::size_t> order;
  // For each node, the candidate that it likes best; nothing if it abstains.
  std::vector<std::optional<std::size_t>> winners;
  // For each candidate.
  std::vector<int> votes;
  // For kAverage. If every node abstains, it is the position of the best score.
  std::optional<double> mean_position;
};

// Every tie, at a node or in the ranking, goes to the better score of the whole graph, and then to
// the earlier candidate. Nodes at which `probe` is blank abstain. There must be a candidate.
[[nodiscard]] Decision decide(std::span<const Contender> candidates, const Graph& probe,
                              Decide rule);

}  // namespace jetmatch
