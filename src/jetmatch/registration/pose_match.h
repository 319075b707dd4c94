#pragma once

#include "jetmatch/registration/rigid_match.h"

namespace jetmatch {

// How far a graph may turn and change its size, about the middle of its lattice.
struct PoseRange {
  // In radians, either way.
  double turn = 0;
  // From 1 - scale to 1 + scale times its size.
  double scale = 0;
};

struct PoseMatch {
  // Its map includes the turn and the change of size.
  RigidMatch rigid;
  // The model's jets as they would be in that pose.
  Graph graph;
  // In radians clockwise on the screen, and as a factor.
  double turn = 0;
  double scale = 1;
};

// Slides `model` over `target` in the poses that `range` allows, and keeps the best. `start` must
// neither turn nor mirror. Among equal poses, the one that changes least wins.
[[nodiscard]] PoseMatch match_pose(const Graph& model, const JetField& target, const Affine2& start,
                                   const PoseRange& range, const RigidOptions& options);

}  // namespace jetmatch
