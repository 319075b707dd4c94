#pragma once

#include <span>
#include "jetmatch/geometry/bend.h"
#include "jetmatch/registration/flow.h"

namespace jetmatch {

struct BendOptions {
  // Width (one standard deviation) of the finest detail that the bend follows, in lattice cells.
  double smoothness = 1.2;
  // Mean certainty at which half of a shift is believed. Where there is less, as across a tear,
  // the bend follows its wider surroundings.
  double caution = 0.03;
  // How far, in pixels, a node may disagree with its surroundings before it counts half.
  double tolerance = 1;
};

// The smooth bend that best explains `flow`, which has an entry for each node of `lattice`.
[[nodiscard]] Bend fit_bend(const Lattice& lattice, std::span<const NodeFlow> flow,
                            const BendOptions& options = {});

}  // namespace jetmatch
