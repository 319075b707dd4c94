#pragma once

#include <span>
#include <vector>
#include "jetmatch/geometry/bend.h"
#include "jetmatch/registration/flow.h"

namespace jetmatch {

// The energy of a bent sheet, beside that of the nodes' pulls. Each is the length, in cells of the
// lattice, over which it outweighs a certainty of 1 at every node.
struct Elasticity {
  // Against change of the shift, and against change of its slope.
  double stretching = 1;
  double bending = 1;
  // How far, in pixels, a node may disagree with the fit before it counts half.
  double tolerance = 1;
};

// Holds two nodes on either side of a tear together. Their pieces are turned against each other, so
// `turn` takes a shift of the first into the second's terms.
struct Stitch {
  int first = 0;
  int second = 0;
  Affine2 turn;
  // As a certainty.
  double firmness = 0;
};

// How firmly each node of a lattice holds on to the one on its right and the one below: 1 through
// tissue, and next to nothing across glass. Empty for 1 throughout.
struct Bonds {
  Image right;
  Image down;
  std::vector<Stitch> stitches;

  // Whether no tear runs through the cell whose top-left node this is.
  [[nodiscard]] bool hold_cell(int node) const {
    return right.empty() ||
           std::min({right(node), down(node), down(node + 1), right(node + right.cols)}) > 0.5;
  }
};

struct ElasticFit {
  Bend bend;
  // For each node of the lattice, the certainty that the fit believed there.
  std::vector<Certainty> support;
};

// The bend of least energy. `flow` and `pins` say how much farther than by `start` their points
// have to move, and may lie anywhere on its lattice. Flow that its surroundings contradict is
// discounted; a pin never is.
[[nodiscard]] ElasticFit fit_elastic(const Bend& start, std::span<const NodeFlow> flow,
                                     const Elasticity& elasticity, const Bonds& bonds = {},
                                     std::span<const NodeFlow> pins = {});

}  // namespace jetmatch
