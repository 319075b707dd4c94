#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/placement/album.h"

namespace jetmatch {

// A value for each depth of a grid.
using DepthCurve = std::vector<float>;

// What one section says of its depth.
struct Testimony {
  double number = 0;
  // Up to a constant.
  DepthCurve log_likelihood;
  // The chance that its picture can be believed. Otherwise it says nothing.
  double soundness = 1;
  // So many depths at each end lie beyond the atlas, which says nothing against them.
  int unknown_depths = 0;
};

// What a section and the rest of its series say together.
struct DepthBelief {
  // The chance of each depth.
  DepthCurve posterior;
  // The chance that it is not where its number puts it.
  double astray = 0;
  double soundness = 1;
  // Where the others expect its number.
  double expected_um = 0;
};

struct ChainPosterior {
  // Per unit of number; negative if the numbers run against the cutting axis.
  double spacing_um = 0;
  std::vector<DepthBelief> sections;
};

// Of a section with no neighbours.
[[nodiscard]] DepthBelief belief_alone(const Testimony& section);

// A hidden Markov chain over the depths at which the numbers were cut. Each step is the spacing,
// give or take; now and then sections are lost, or the series starts afresh. A section lies at its
// number's depth, or has changed places with the next, or lies anywhere. The spacing, its
// unevenness, the rate of strays and the scatter are those that explain the series best.
//
// `sections` are sorted by number, and have at least two different ones. A given spacing is
// expected with either sign, but not required. Nothing is returned if no order explains the depths
// better than chance does.
[[nodiscard]] std::optional<ChainPosterior> infer_depths(std::span<const Testimony> sections,
                                                         const DepthGrid& grid,
                                                         std::optional<double> spacing_um,
                                                         Run& run);

}  // namespace jetmatch
