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
  Graph result = graph;
  result.responses.clear();
  const std::size_t floats = unit_jet_size(graph.channels);
  for (int to = 0; to < orientations; ++to) {
    const double from = orientation_index(graph.bank, transposed(graph.bank.wave_vector(to)));
    const int below = static_cast<int>(from) % orientations;
    const int above = (below + 1) % orientations;
    const auto fraction = static_cast<float>(from - std::floor(from));
    for (int node = 0; node < graph.size(); ++node) {
      const std::span<const float> jet = graph.jet(node);
      for (int scale = 0; scale < graph.channels; scale += orientations) {
        result.unit_jets[node * floats + scale + to] =
            std::lerp(jet[scale + below], jet[scale + above], fraction);
      }
    }
  }
  for (int node = 0; node < graph.size(); ++node) {
    const std::span jet(&result.unit_jets[node * floats], floats);
    const float norm = std::sqrt(similarity(jet, jet));
    for (float& value : jet) value /= norm;
    result.lengths[node] *= norm;
  }
  return result;
}

}  // namespace jetmatch
