#pragma once

#include <span>

#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

struct GraphScore {
  // The mean similarity, or the distance between all the raw values.
  double value = 0;
  // How many nodes that mean is over.
  double nodes = 0;
};

// Compares two graphs node by node, and writes each node's similarity, or its squared distance for
// kEuclidean. The other measures are those of bob.ip.gabor, on jets of unit length.
//
// A blank jet has nothing in common with any other. With BlankNodes::kIgnore, a node loses its
// weight as both its jets fade, so that shared emptiness is no likeness.
GraphScore compare_graphs(const Graph& a, const Graph& b, Metric metric, BlankNodes blanks,
                          std::span<float> of_nodes);

// How much of a node's unit jet is its blank level: 1 for no structure, near 0 for plenty.
[[nodiscard]] inline float blankness(const Graph& graph, int node) {
  const float level = graph.jet(node)[graph.channels];
  return level * level;
}

[[nodiscard]] inline bool is_blank(const Graph& graph, int node) {
  return blankness(graph, node) > 0.5F;
}

[[nodiscard]] bool is_blank(const Graph& graph);

// The model's rule, except that two images with nothing in them do agree.
[[nodiscard]] BlankNodes blanks_between(const Graph& a, const Graph& b, const ShapeModel& model);

}  // namespace jetmatch
