#pragma once

#include <span>
#include <vector>

#include "jetmatch/stacking/search.h"

namespace jetmatch::serial {

// The ways in which two sections may lie on each other, once their faces are chosen.
struct Joint {
  int first = 0;
  int second = 0;
  std::span<const Overlay> overlays;
};

struct Joined {
  std::vector<Piece> poses;
  // Sections share a number if there is no doubt how they are turned against each other.
  std::vector<int> blocks;
};

// Whether this joint alone leaves no doubt of the turn, with evidence to spare.
[[nodiscard]] bool is_decisive(const Joint& joint);

// Joins sections into ever larger groups, the surest first. All the joints between two groups vote
// on the turn, so a poor section is outvoted and is no stepping stone. `poses` holds only each
// section's face, and the joints must connect them all.
[[nodiscard]] Joined join_sections(std::vector<Piece> poses, std::span<const Joint> joints);

}  // namespace jetmatch::serial
