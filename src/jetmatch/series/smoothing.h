#pragma once

#include <span>
#include <vector>

#include "jetmatch/placement/fit.h"

namespace jetmatch {

// One section's own estimate of its depth.
struct Reading {
  double number = 0;
  double depth = 0;
  // Infinite for a section that says nothing.
  double sd = 0;
  // A person set it, so it is never an outlier.
  bool trusted = false;
};

struct Estimate {
  double depth = 0;
  double sd = 0;
};

struct SmoothedSeries {
  // Depth per unit of number.
  double spacing = 0;
  // For each reading: what the others expect of it, and that joined with the reading itself.
  std::vector<Estimate> expected;
  std::vector<Estimate> joined;
};

// Models depth as a straight line in the number plus a random walk, whose size is learned: an
// evenly cut series is straightened, and an uneven one is left as it was read. Outliers and jumps
// move nothing else. `readings` are sorted by number, and `spacing` is a first guess unless
// `known`.
[[nodiscard]] SmoothedSeries smooth_series(std::span<const Reading> readings, double spacing,
                                           bool known);

}  // namespace jetmatch
