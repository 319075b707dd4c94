#pragma once

#include <span>
#include <vector>

#include "jetmatch/registration/graph.h"

namespace jetmatch {

struct PhaseMatch {
  std::vector<PixelPoint> nodes;
  // How well each node's phases agree there, -1..1. Zero for a missing node, which does not move.
  std::vector<float> agreement;
};

// Moves each node on its own from `start` to where its phases fit, to a fraction of a pixel. Both
// sides need phases and the same polarity, and must be upright to within some 10 degrees of each
// other. `start` must be right to within half the longest wavelength. If there are `gains`, one for
// each kernel, both sides' responses are multiplied by them.
[[nodiscard]] PhaseMatch match_phases(const Graph& model, const JetField& target,
                                      std::span<const PixelPoint> start,
                                      std::span<const float> gains = {});

}  // namespace jetmatch
