#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jetmatch/placement/album.h"

namespace jetmatch {

// What one numbered section says of every depth.
struct Testimony {
  double number = 0;
  // For each depth of the grid, a log-likelihood that is 0 at the best depth and bounded below, so
  // that a section which belongs elsewhere cannot pull its neighbours along.
  std::vector<float> evidence;
};

// The path of a series through the atlas, to the nearest step of the grid.
struct Course {
  // Per unit of number; negative if the numbers run against the cutting axis.
  double spacing_um = 0;
  // One for each section.
  std::vector<int> depth_indices;
  // The evidence along the best straight line.
  double line_evidence = 0;
};

// The likeliest depths that keep the order, favouring even spacing but allowing gaps. `sections`
// are sorted by number and have at least two different ones. A given spacing may take either sign.
[[nodiscard]] Course find_course(std::span<const Testimony> sections, const DepthGrid& grid,
                                 std::optional<double> spacing_um);

}  // namespace jetmatch
