#pragma once

#include <array>

#include "jetmatch/stacking/view.h"

namespace jetmatch::serial {

// One way to lay a section on another.
struct Overlay {
  // From the first section's coordinates to the second's.
  Affine2 map;
  // From 0 to 1.
  double agreement = 0;
};

// Whether a turn is more than careless mounting would give.
[[nodiscard]] bool turns_far(const Affine2& map);

struct PairSearch {
  int first = 0;
  int second = 0;
  // The best with the same face up, and the best with one of the two turned over.
  std::array<Overlay, 2> overlays;
};

// Compares small copies of two sections at every rotation that `model` allows, on either face.
// If the series was `mounted_alike`, a large turn needs clearly better agreement than a small one.
[[nodiscard]] PairSearch search_pair(const Series& series, int first, int second, Model model,
                                     bool mounted_alike, Viewer& viewer);

}  // namespace jetmatch::serial
