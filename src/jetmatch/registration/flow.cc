#include "jetmatch/registration/flow.h"

#include <algorithm>
#include <stdexcept>

#include "jetmatch/gabor/phase_field.h"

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

// The nodes that are not missing, and a probe for each.
struct Probes {
  std::vector<int> nodes;
  std::vector<PhaseField::Probe> probes;

  Probes(const Graph& model, const PhaseField& target, std::span<const PixelPoint> positions) {
    if (model.responses.empty() || model.bank != target.bank() ||
        std::ssize(positions) != model.size()) {
      throw std::invalid_argument(
          "matching by phase needs a graph with phases, the field's bank and each node's position");
    }
    nodes.reserve(positions.size());
    probes.reserve(positions.size());
    for (int node = 0; node < model.size(); ++node) {
      if (model.weights[node] <= 0) continue;
      nodes.push_back(node);
      probes.push_back({model.response(node).data(), positions[node]});
    }
  }
};

std::vector<PhaseField::Found> follow_either_polarity(std::span<const PhaseField::Probe> probes,
                                                      const PhaseField& target,
                                                      std::span<const float> gains) {
  std::vector<PhaseField::Found> best = target.follow(probes, gains, /*negative=*/false);
  std::vector<std::size_t> doubtful;
  std::vector<PhaseField::Probe> again;
  for (std::size_t i = 0; i < best.size(); ++i) {
    if (best[i].agreement >= kDoubtfulAgreement) continue;
    doubtful.push_back(i);
    again.push_back(probes[i]);
  }
  for (std::size_t k = 0; const auto& opposite : target.follow(again, gains, /*negative=*/true)) {
    PhaseField::Found& same = best[doubtful[k++]];
    if (opposite.agreement > same.agreement + kPolarityMargin) same = opposite;
  }
  return best;
}

struct Votes {
  double sum = 0;
  double sizes = 0;
  double squares = 0;

  void add(double vote) {
    sum += vote;
    sizes += std::abs(vote);
    squares += vote * vote;
  }
};

}  // namespace

Certainty directions_of(std::span<const Response> jet, const Carriers& carriers, double leak) {
  Certainty sum;
  for (int j = 0; j < carriers.size(); ++j) {
    const double power = std::norm(jet[j]);
    sum.xx += power * carriers.kx(j) * carriers.kx(j);
    sum.xy += power * carriers.kx(j) * carriers.ky(j);
    sum.yy += power * carriers.ky(j) * carriers.ky(j);
  }
  const double uneven = (sum.xx - sum.yy) / 2;
  const double weakest = sum.total() / 2 - std::sqrt(uneven * uneven + sum.xy * sum.xy);
  const double leaked = std::min(leak * sum.total(), weakest);
  const double total = sum.total() - 2 * leaked;
  return {(sum.xx - leaked) / total, sum.xy / total, (sum.yy - leaked) / total};
}

std::vector<NodeFlow> measure_flow(const Graph& model, const PhaseField& target,
                                   std::span<const PixelPoint> start,
                                   std::span<const float> gains) {
  const auto [nodes, probes] = Probes(model, target, start);
  const double leak = 1 / (model.bank.sigma * model.bank.sigma);
  std::vector<NodeFlow> flow;
  flow.reserve(start.size());
  for (const PixelPoint rest : model.lattice.nodes()) flow.push_back({rest, start[flow.size()]});
  for (std::size_t i = 0; const auto& found : follow_either_polarity(probes, target, gains)) {
    const int node = nodes[i++];
    flow[node].to = found.position;
    const double excess = (found.agreement - kChanceAgreement) / (1 - kChanceAgreement);
    if (excess <= 0) continue;
    flow[node].certainty = directions_of(model.response(node), target.carriers(), leak)
                               .times(model.weights[node] * excess * excess);
  }
  return flow;
}

PhaseComparison compare_phases(const Graph& model, const PhaseField& target,
                               std::span<const PixelPoint> nodes) {
  const Probes held(model, target, nodes);
  const std::vector<PhaseField::Products> products = target.compare(held.probes);
  std::vector<Votes> scales(model.bank.scales);
  Votes jets;
  double total = 0;
  for (auto of_scale = products.begin(); const int node : held.nodes) {
    const double weight = model.weights[node];
    PhaseField::Products of_jet;
    for (Votes& votes : scales) {
      votes.add(weight * cosine_of(*of_scale));
      of_jet += *of_scale++;
    }
    jets.add(weight * cosine_of(of_jet));
    total += weight;
  }
  PhaseComparison result{.scales = std::vector<ScaleAgreement>(scales.size())};
  if (jets.squares == 0) return result;
  result.agreement = (std::abs(jets.sum) + jets.sizes) / (2 * total);
  for (std::size_t scale = 0; scale < scales.size(); ++scale) {
    const auto& [sum, sizes, squares] = scales[scale];
    if (squares > 0) result.scales[scale] = {std::abs(sum) / total, std::sqrt(squares) / total};
  }
  return result;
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
