#pragma once

#include <span>

#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

// Compares two graphs node by node, and writes each node's similarity, or its squared distance for
// kEuclidean. Returns the mean similarity, or the distance between all the raw values.
//
// The measures other than kEuclidean are those of bob.ip.gabor, on jets of unit length. Under each,
// two blank jets have a similarity of 1.
double compare_graphs(const Graph& a, const Graph& b, Metric metric, std::span<float> of_nodes);

// How much of a node's unit jet is its blank level: 1 for no structure, near 0 for plenty.
[[nodiscard]] inline float blankness(const Graph& graph, int node) {
  const float level = graph.jet(node)[graph.channels];
  return level * level;
}

[[nodiscard]] inline bool is_blank(const Graph& graph, int node) {
  return blankness(graph, node) > 0.5F;
}

}  // namespace jetmatch
