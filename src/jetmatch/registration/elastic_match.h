#pragma once

#include <span>
#include <vector>

#include "jetmatch/registration/graph.h"

namespace jetmatch {

// What it costs to change an edge.
enum class Strain {
  kVector,  // The squared change of the edge as a vector, which also resists shear and folds.
  kLength,  // The squared change of its length (Kalocsai 2000, eq. 4).
};

enum class Effort {
  kThorough,
  // One descent, over the places tried first. It serves where jets change little within a step.
  kQuick,
};

struct ElasticOptions {
  // Cost of one squared pixel of strain on one edge, where one node's similarity is worth at most
  // its weight (lambda in Kalocsai 2000, eq. 5).
  double stiffness = 0.01;
  Strain strain = Strain::kVector;
  // Farthest that a node may move from its start along each axis, in pixels.
  double reach = 12;
  // Spacing of the places tried first, in pixels; rounded to a whole number of the target's cells.
  double step = 2;
  // Nodes are then refined until the step falls below this, in pixels.
  double precision = 0.25;
  Effort effort = Effort::kThorough;
};

struct GraphMatch {
  // Where each of the model's nodes lies in the target, in pixel indices.
  std::vector<PixelPoint> nodes;
  // Zero for a missing node.
  std::vector<float> node_similarity;
  // Weighted mean over nodes.
  double similarity = 0;
  // Mean over edges, in squared pixels.
  double strain = 0;
  // What the match minimises: stiffness * summed strain - summed weighted similarity.
  double cost = 0;
};

// Moves each node of `model` to where `target` resembles it most, at a cost for straining the
// lattice as `start` maps it. If `start` turns or mirrors, the model's jets are steered to suit.
// Deterministic, on the calling thread.
[[nodiscard]] GraphMatch match_elastic(const Graph& model, const JetField& target,
                                       const Affine2& start, const ElasticOptions& options = {});

// The same from given positions, such as a coarser match. Strain is measured against `rest`, or
// against `start` if that is empty. The jets are not steered.
[[nodiscard]] GraphMatch match_elastic(const Graph& model, const JetField& target,
                                       std::span<const PixelPoint> start,
                                       const ElasticOptions& options = {},
                                       std::span<const PixelPoint> rest = {});

// Similarity, strain against `rest`, and cost, with the nodes where they are.
[[nodiscard]] GraphMatch assess_match(const Graph& model, const JetField& target,
                                      std::vector<PixelPoint> nodes,
                                      std::span<const PixelPoint> rest,
                                      const ElasticOptions& options = {});

}  // namespace jetmatch
