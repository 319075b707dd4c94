#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "jetmatch/gabor/displacement.h"
#include "jetmatch/registration/graph.h"

namespace jetmatch {

struct PhaseMatch {
  std::vector<PixelPoint> nodes;
  std::vector<float> agreement;
};

// PhaseField::follow, written plainly: one node at a time.
inline PhaseMatch match_phases(const Graph& model, const JetField& target,
                               std::span<const PixelPoint> start,
                               std::span<const float> gains = {}) {
  constexpr int kRounds = 2;
  PhaseMatch match{{start.begin(), start.end()}, std::vector<float>(start.size())};
  std::vector<Response> found(model.bank.size());
  std::vector<Response> own(model.bank.size());
  const auto weigh = [&](std::span<Response> jet) {
    for (std::size_t j = 0; j < gains.size(); ++j) jet[j] *= gains[j];
  };
  for (int node = 0; node < model.size(); ++node) {
    if (model.weights[node] <= 0) continue;
    std::ranges::copy(model.response(node), own.begin());
    weigh(own);
    PixelPoint move;
    for (int round = 0; round < kRounds; ++round) {
      target.sample_responses(match.nodes[node], found);
      weigh(found);
      move = displacement(target.carriers(), own, found);
      match.nodes[node] = match.nodes[node] + move;
    }
    match.agreement[node] =
        static_cast<float>(phase_agreement(target.carriers(), own, found, move));
  }
  return match;
}

}  // namespace jetmatch
