#pragma once

#include <span>

#include "jetmatch/registration/graph.h"

namespace jetmatch {

struct RigidOptions {
  // Largest shift to try along each axis, in pixels.
  double reach = 16;
  // Spacing of the shifts tried, in pixels; rounded to a whole number of the target's cells.
  double step = 4;
  // The best shift is then refined until the step falls below this, in pixels.
  double precision = 0.25;
};

struct RigidMatch {
  // Model pixel index to target pixel index: the start, then `shift`.
  Affine2 map;
  PixelPoint shift;
  // Weighted mean over nodes.
  double similarity = 0;
  // The similarity at each shift tried, with every node on its nearest cell (Okada and Lyons,
  // Fig. 13). The centre is no shift, and neighbours are `surface_step` pixels apart.
  Image surface;
  double surface_step = 0;
};

// Slides `model` over `target` from `start`, which maps pixel indices. If `start` turns or mirrors,
// the model's jets are steered to suit. Among equal shifts the smallest wins.
[[nodiscard]] RigidMatch match_rigid(const Graph& model, const JetField& target,
                                     const Affine2& start = {}, const RigidOptions& options = {});

// The same with the jets as they are.
[[nodiscard]] RigidMatch slide_graph(const Graph& model, const JetField& target,
                                     const Affine2& start, const RigidOptions& options);

}  // namespace jetmatch
