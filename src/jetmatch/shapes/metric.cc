#include "jetmatch/shapes/metric.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "jetmatch/gabor/displacement.h"
#include "jetmatch/gabor/jet_math.h"

namespace jetmatch {
namespace {

// Added to Canberra's denominator, so that two zeros are alike.
constexpr float kLeastSum = 1e-9F;
// The similarity of a node that weighs less fades to 0, before rounding could decide it.
constexpr double kLeastWeight = 1e-3;
// In nodes: what one that is only just not blank weighs against its like.
constexpr double kLeastGraphWeight = 0.5;

double canberra(const Graph& a, const Graph& b, int node) {
  const std::span<const float> x = a.jet(node);
  const std::span<const float> y = b.jet(node);
  float sum = 0;
  for (int j = 0; j < a.channels; ++j) {
    sum += std::abs(x[j] - y[j]) / (std::abs(x[j]) + std::abs(y[j]) + kLeastSum);
  }
  return 1 - sum / static_cast<float>(a.channels);
}

// The measure as it is defined, for jets that are not blank.
double structured_similarity(const Graph& a, const Graph& b, int node, Metric metric,
                             const Carriers& carriers) {
  if (metric == Metric::kCanberra) return canberra(a, b, node);
  const std::span<const Response> x = a.response(node);
  const std::span<const Response> y = b.response(node);
  if (metric == Metric::kAbsPhase) return phase_agreement(carriers, x, y, {});
  const PixelPoint d = displacement(carriers, x, y);
  if (metric == Metric::kDisparity) return phase_agreement(carriers, x, y, d);
  const double phases = mean_phase_cosine(carriers, x, y, d);
  return metric == Metric::kPhaseDiff ? phases : (phases + canberra(a, b, node)) / 2;
}

double node_similarity(const Graph& a, const Graph& b, int node, Metric metric,
                       const Carriers& carriers) {
  if (metric == Metric::kCosine) return similarity(a.jet(node), b.jet(node));
  // Blends in the blank levels just as the dot product of unit jets does.
  const double blank_a = std::min(blankness(a, node), 1.0F);
  const double blank_b = std::min(blankness(b, node), 1.0F);
  return std::sqrt(blank_a * blank_b) + std::sqrt((1 - blank_a) * (1 - blank_b)) *
                                            structured_similarity(a, b, node, metric, carriers);
}

}  // namespace

bool is_blank(const Graph& graph) {
  for (int node = 0; node < graph.size(); ++node) {
    if (!is_blank(graph, node)) return false;
  }
  return true;
}

BlankNodes blanks_between(const Graph& a, const Graph& b, const ShapeModel& model) {
  return is_blank(a) && is_blank(b) ? BlankNodes::kAgree : model.blank_nodes;
}

GraphScore compare_graphs(const Graph& a, const Graph& b, Metric metric, BlankNodes blanks,
                          std::span<float> of_nodes) {
  if (metric == Metric::kEuclidean) {
    jet_math::squared_distances({a.unit_jets.data(), a.lengths.data()},
                                {b.unit_jets.data(), b.lengths.data()}, a.size(), a.channels,
                                unit_jet_size(a.channels), of_nodes.data());
    return {std::sqrt(std::accumulate(of_nodes.begin(), of_nodes.end(), 0.0)), 1.0 * a.size()};
  }
  const Carriers carriers = a.responses.empty() ? Carriers() : Carriers(a.bank);
  const bool blanks_agree = blanks == BlankNodes::kAgree;
  double sum = 0;
  double weight = 0;
  for (int node = 0; node < a.size(); ++node) {
    const double both_blank = blanks_agree ? 0 : a.jet(node)[a.channels] * b.jet(node)[b.channels];
    const double alike =
        std::clamp(node_similarity(a, b, node, metric, carriers), -1.0, 1.0) - both_blank;
    of_nodes[node] = static_cast<float>(alike / std::max(1 - both_blank, kLeastWeight));
    sum += alike;
    weight += 1 - both_blank;
  }
  // One image is not blank, though its match may have moved off all that is in it.
  weight = std::max(weight, kLeastGraphWeight);
  return {sum / weight, weight};
}

}  // namespace jetmatch
