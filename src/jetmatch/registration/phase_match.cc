#include "jetmatch/registration/phase_match.h"

#include <algorithm>
#include <stdexcept>

#include "jetmatch/gabor/displacement.h"

namespace jetmatch {
namespace {

// An image's local frequency is never quite the kernel's, so one estimate is up to a tenth off.
// Each further round removes as much of what is left.
constexpr int kRounds = 2;

}  // namespace

PhaseMatch match_phases(const Graph& model, const JetField& target,
                        std::span<const PixelPoint> start, std::span<const float> gains) {
  if (model.responses.empty() || model.bank != target.bank() || std::ssize(start) != model.size()) {
    throw std::invalid_argument(
        "matching by phase needs a graph with phases, the field's bank and a start for each node");
  }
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
