#pragma once

#include <array>
#include <vector>

#include "jetmatch/stacking/view.h"

namespace jetmatch::serial {

// One way to lay a section on another.
struct Overlay {
  // From the first section's coordinates to the second's.
  Affine2 map;
  // Of the phases, from 0 to 1.
  double agreement = 0;
  // The log odds of this turn against any that is not listed beside it.
  double evidence = 0;
};

struct PairSearch {
  int first = 0;
  int second = 0;
  // With the same face up, and with one of the two turned over. Each has at least one overlay, and
  // the likeliest is first.
  std::array<std::vector<Overlay>, 2> overlays;
};

// Compares small copies of two sections on either face, at every rotation unless `model` allows
// none. All models that turn find the same, and differ only in how much of each map they keep.
[[nodiscard]] PairSearch search_pair(const Series& series, int first, int second, Model model,
                                     Viewer& viewer);

}  // namespace jetmatch::serial
