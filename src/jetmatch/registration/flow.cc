#include "jetmatch/registration/flow.h"

#include <algorithm>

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
                           std::span<const float> gains, PhaseMatch& best) {
  for (Response& response : model.responses) response = -response;
  for (int node = 0; node < model.size(); ++node) {
    if (best.agreement[node] >= kDoubtfulAgreement) model.weights[node] = 0;
  }
  const PhaseMatch opposite = match_phases(model, target, start, gains);
  for (int node = 0; node < model.size(); ++node) {
    if (opposite.agreement[node] <= best.agreement[node] + kPolarityMargin) continue;
    best.nodes[node] = opposite.nodes[node];
    best.agreement[node] = opposite.agreement[node];
  }
}

// Of two sets of responses: their dot product, and each one's with itself.
using Products = cv::Vec3f;

double cosine_of(const Products& products) {
  const double powers = static_cast<double>(products[1]) * products[2];
  return powers > 0 ? products[0] / std::sqrt(powers) : 0;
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
  const double weakest = sum.total() / 2 - std::hypot((sum.xx - sum.yy) / 2, sum.xy);
  const double leaked = std::min(leak * sum.total(), weakest);
  const double total = sum.total() - 2 * leaked;
  return {(sum.xx - leaked) / total, sum.xy / total, (sum.yy - leaked) / total};
}

std::vector<NodeFlow> measure_flow(const Graph& model, const JetField& target,
                                   std::span<const PixelPoint> start,
                                   std::span<const float> gains) {
  PhaseMatch best = match_phases(model, target, start, gains);
  try_opposite_polarity(model, target, start, gains, best);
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

PhaseComparison compare_phases(const Graph& model, const JetField& target,
                               std::span<const PixelPoint> nodes) {
  const int orientations = model.bank.orientations;
  std::vector<Response> found(model.bank.size());
  std::vector<Votes> scales(model.bank.scales);
  Votes jets;
  double total = 0;
  for (int node = 0; node < model.size(); ++node) {
    const double weight = model.weights[node];
    if (weight <= 0) continue;
    target.sample_responses(nodes[node], found);
    const std::span<const Response> own = model.response(node);
    Products of_jet;
    for (int scale = 0; scale < model.bank.scales; ++scale) {
      Products of_scale;
      for (int j = scale * orientations; j < (scale + 1) * orientations; ++j) {
        of_scale += Products{own[j].real() * found[j].real() + own[j].imag() * found[j].imag(),
                             std::norm(own[j]), std::norm(found[j])};
      }
      scales[scale].add(weight * cosine_of(of_scale));
      of_jet += of_scale;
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
