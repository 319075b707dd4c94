#include "jetmatch/registration/flow.h"

#include <algorithm>

#include "jetmatch/gabor/displacement.h"
#include "jetmatch/registration/phase_match.h"

namespace jetmatch {
namespace {

// Unrelated jets agree about this well once one is free to move.
constexpr double kChanceAgreement = 0.5;
// Below this agreement the opposite polarity is tried, and it must win by the margin.
constexpr float kDoubtfulAgreement = 0.7F;
constexpr float kPolarityMargin = 0.15F;
// A node counts half at this share of the graph's typical contrast...
constexpr double kHalfWeightContrast = 0.15;
// ...and is dropped below this weight.
constexpr double kLeastWeight = 0.15;

void try_opposite_polarity(Graph model, const JetField& target, std::span<const PixelPoint> start,
                           PhaseMatch& best) {
  for (Response& response : model.responses) response = -response;
  for (int node = 0; node < model.size(); ++node) {
    if (best.agreement[node] >= kDoubtfulAgreement) model.weights[node] = 0;
  }
  const PhaseMatch opposite = match_phases(model, target, start);
  for (int node = 0; node < model.size(); ++node) {
    if (opposite.agreement[node] <= best.agreement[node] + kPolarityMargin) continue;
    best.nodes[node] = opposite.nodes[node];
    best.agreement[node] = opposite.agreement[node];
  }
}

}  // namespace

Certainty directions_of(std::span<const Response> jet, const Carriers& carriers, double leak) {
  Certainty sum;
  for (int j = 0; j < carriers.size(); ++j) {
    const double power = std::norm(jet[j]);
    sum.xx += power * carriers.kx(j) * carriers.kx(j);
    sum.xy += power * carriers.kx(j) * carriers.ky(j);
    sum.yy += power * carriers.ky(j) * carriers.ky(j);
  }
  const double weakest = sum.total() / 2 - std::hypot((sum.xx - sum.yy) / 2, sum.xy);
  const double leaked = std::min(leak * sum.total(), weakest);
  const double total = sum.total() - 2 * leaked;
  return {(sum.xx - leaked) / total, sum.xy / total, (sum.yy - leaked) / total};
}

std::vector<NodeFlow> measure_flow(const Graph& model, const JetField& target,
                                   std::span<const PixelPoint> start) {
  PhaseMatch best = match_phases(model, target, start);
  try_opposite_polarity(model, target, start, best);
  const double leak = 1 / (model.bank.sigma * model.bank.sigma);
  const std::vector<PixelPoint> rest = model.lattice.nodes();
  std::vector<NodeFlow> flow(model.size());
  for (int node = 0; node < model.size(); ++node) {
    flow[node] = {rest[node], best.nodes[node]};
    const double excess = (best.agreement[node] - kChanceAgreement) / (1 - kChanceAgreement);
    if (excess <= 0) continue;
    flow[node].certainty = directions_of(model.response(node), target.carriers(), leak)
                               .times(model.weights[node] * excess * excess);
  }
  return flow;
}

double agreement_at(const Graph& model, const JetField& target, std::span<const PixelPoint> nodes) {
  std::vector<Response> found(model.bank.size());
  double as_a_whole = 0;
  double node_by_node = 0;
  double total = 0;
  for (int node = 0; node < model.size(); ++node) {
    if (model.weights[node] <= 0) continue;
    target.sample_responses(nodes[node], found);
    const double agreement = phase_agreement(target.carriers(), model.response(node), found, {});
    as_a_whole += model.weights[node] * agreement;
    node_by_node += model.weights[node] * std::abs(agreement);
    total += model.weights[node];
  }
  return total > 0 ? (std::abs(as_a_whole) + node_by_node) / (2 * total) : 0;
}

void weigh_by_contrast(Graph& graph) {
  // The mean length weighted by itself, which blank nodes do not lower.
  double sum = 0;
  double squares = 0;
  for (const double contrast : graph.lengths) {
    sum += contrast;
    squares += contrast * contrast;
  }
  const double half = kHalfWeightContrast * squares / sum;
  for (int node = 0; node < graph.size(); ++node) {
    const double power = static_cast<double>(graph.lengths[node]) * graph.lengths[node];
    const double weight = power / (power + half * half);
    graph.weights[node] *= weight >= kLeastWeight ? static_cast<float>(weight) : 0;
  }
}

}  // namespace jetmatch
