#pragma once

#include <array>
#include <span>
#include <vector>

#include "jetmatch/image/image.h"

namespace jetmatch {

// A stretch of contour that loses some of its length at each end, and keeps its middle.
struct Span {
  // Evenly spaced.
  std::span<const PixelPoint> points;
  int part;
  // Where each end lies. Ends that meet have the same number, counted from 0.
  std::array<std::size_t, 2> joints;

  [[nodiscard]] int steps() const { return static_cast<int>(points.size()) - 1; }
};

// How many steps a span loses at its first and at its last end. They may add up to all of it.
using Cuts = std::array<int, 2>;

// Cuts at every joint, after Biederman (1987). In all the spans lose `fraction` of their length,
// and the gaps are as long as if each had lost that share in its middle. Within those bounds, the
// cut ends point at ends that they never joined, above all across the joints that are `concave`,
// and not at their true continuations. The same spans always give the same cuts.
[[nodiscard]] std::vector<Cuts> misleading_cuts(const std::vector<Span>& spans,
                                                const std::vector<bool>& concave, double fraction);

}  // namespace jetmatch
