#pragma once

#include <span>
#include <vector>

#include "jetmatch/gabor/jet_field.h"
#include "jetmatch/geometry/affine.h"

#include "jetmatch/geometry/lattice.h"

namespace jetmatch {

// The jets of one image at the nodes of a lattice. Edges join each node to its four neighbours.
struct Graph {
  Bank bank;
  Lattice lattice;
  int channels = 0;
  // Node after node: unit jets, the factors that restore their raw values, and, if the field kept
  // them, complex responses.
  std::vector<float> unit_jets;
  std::vector<float> lengths;
  std::vector<Response> responses;
  // How much each node's similarity counts. A node of weight 0 is missing: its jet is never
  // compared, and it only follows its neighbours.
  std::vector<float> weights;

  [[nodiscard]] int size() const { return lattice.size(); }
  [[nodiscard]] std::span<const float> jet(int node) const {
    const std::size_t floats = unit_jet_size(channels);
    return {unit_jets.data() + node * floats, floats};
  }
  [[nodiscard]] std::span<const Response> response(int node) const {
    const std::size_t kernels = bank.size();
    return {responses.data() + node * kernels, kernels};
  }
};

// Every weight is 1.
[[nodiscard]] Graph sample_graph(const JetField& field, const Lattice& lattice);
// The same, but with the jets taken at `nodes`, such as those of a match.
[[nodiscard]] Graph sample_graph(const JetField& field, const Lattice& lattice,
                                 std::span<const PixelPoint> nodes);

// The graph with the magnitudes it would have if its image were turned or mirrored by `map`,
// interpolated between orientations. Scale is ignored, the nodes stay, and phases are dropped.
[[nodiscard]] Graph steered(const Graph& graph, const Affine2& map);

// The same for an image made `factor` times as large, interpolated between scales. The finest and
// the coarsest stand in for those beyond the bank.
[[nodiscard]] Graph rescaled(const Graph& graph, double factor);

}  // namespace jetmatch
