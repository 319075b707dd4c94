#include "jetmatch/registration/graph.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace jetmatch {
namespace {

// Where a wave vector points among the bank's orientations, from 0 up to their number.
double orientation_index(const Bank& bank, PixelPoint k) {
  const double half_turns = std::atan2(bank.clockwise ? k.y : -k.y, k.x) / std::numbers::pi;
  return (half_turns - std::floor(half_turns)) * bank.orientations;
}

// A value between two of a jet's.
struct Mixture {
  int below;
  int above;
  float fraction;
};

// With each jet's first values replaced by those mixtures.
Graph mixed(const Graph& graph, std::span<const Mixture> mixtures) {
  Graph result = graph;
  result.responses.clear();
  const std::size_t floats = unit_jet_size(graph.channels);
  for (int node = 0; node < graph.size(); ++node) {
    const std::span<const float> from = graph.jet(node);
    const std::span jet(&result.unit_jets[node * floats], floats);
    std::ranges::transform(mixtures, jet.begin(), [&](const Mixture& mixture) {
      return std::lerp(from[mixture.below], from[mixture.above], mixture.fraction);
    });
    const float norm = std::sqrt(similarity(jet, jet));
    for (float& value : jet) value /= norm;
    result.lengths[node] *= norm;
  }
  return result;
}

}  // namespace

Graph sample_graph(const JetField& field, const Lattice& lattice) {
  return sample_graph(field, lattice, lattice.nodes());
}

Graph sample_graph(const JetField& field, const Lattice& lattice,
                   std::span<const PixelPoint> nodes) {
  if (std::ssize(nodes) != lattice.size()) {
    throw std::invalid_argument("a graph needs one position for each node of its lattice");
  }
  const std::size_t floats = field.jet_size();
  const std::size_t kernels = field.has_phases() ? field.bank().size() : 0;
  Graph graph{.bank = field.bank(),
              .lattice = lattice,
              .channels = field.channels(),
              .unit_jets = std::vector<float>(nodes.size() * floats),
              .lengths = std::vector<float>(nodes.size()),
              .responses = std::vector<Response>(nodes.size() * kernels),
              .weights = std::vector<float>(nodes.size(), 1)};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    graph.lengths[i] = field.sample(nodes[i], {&graph.unit_jets[i * floats], floats});
    if (kernels > 0) field.sample_responses(nodes[i], {&graph.responses[i * kernels], kernels});
  }
  return graph;
}

Graph steered(const Graph& graph, const Affine2& map) {
  const int orientations = graph.bank.orientations;
  const Affine2 transposed{map.a11, map.a21, 0, map.a12, map.a22, 0};
  std::vector<Mixture> mixtures(graph.channels);
  for (int to = 0; to < orientations; ++to) {
    const double from = orientation_index(graph.bank, transposed(graph.bank.wave_vector(to)));
    const int below = static_cast<int>(from) % orientations;
    const int above = (below + 1) % orientations;
    const auto fraction = static_cast<float>(from - std::floor(from));
    for (int scale = 0; scale < graph.channels; scale += orientations) {
      mixtures[scale + to] = {scale + below, scale + above, fraction};
    }
  }
  return mixed(graph, mixtures);
}

Graph rescaled(const Graph& graph, double factor) {
  const Bank& bank = graph.bank;
  const double shift = bank.k_step == 1 ? 0 : std::log(factor) / std::log(bank.k_step);
  std::vector<Mixture> mixtures;
  for (int scale = 0; scale < bank.scales; ++scale) {
    const double from = std::clamp(scale + shift, 0.0, bank.scales - 1.0);
    const int below = static_cast<int>(from);
    const int above = std::min(below + 1, bank.scales - 1);
    for (int u = 0; u < bank.orientations; ++u) {
      mixtures.push_back({below * bank.orientations + u, above * bank.orientations + u,
                          static_cast<float>(from - below)});
    }
  }
  return mixed(graph, mixtures);
}

}  // namespace jetmatch
