#pragma once

#include <vector>

#include "jetmatch/stacking/join.h"

namespace jetmatch::serial {

struct Start : Joined {
  // Whether each section matches some neighbour convincingly.
  std::vector<bool> convincing;
};

// Rough poses, good to a percent or two of a section's size, from any rotation and either face.
// No section may be blank. Most sections are taken to be face up.
[[nodiscard]] Start starting_poses(const Series& series, Model model, Viewer& viewer, Run& run);

}  // namespace jetmatch::serial
