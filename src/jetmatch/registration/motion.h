#pragma once

#include <array>
#include <span>

#include "jetmatch/registration/flow.h"

namespace jetmatch {

// How much an image may move. Each model includes those before it.
enum class Model { kTranslation, kRigid, kSimilarity, kAffine, kElastic };

// The linear part of a map as a turn in radians, then the logarithm of the stretch that follows it:
// overall size, width against height, and the same along the diagonals. Small changes add up.
using Shape = std::array<double, 4>;

// How many leading entries of a Shape the model may change.
[[nodiscard]] int free_shape_terms(Model model);
// A map that mirrors counts as flipping left and right first.
[[nodiscard]] Shape shape_of(const Affine2& map);
// The map of that shape which leaves `centre` in place.
[[nodiscard]] Affine2 map_of(const Shape& shape, PixelPoint centre);

struct Motion {
  Affine2 map;
  // Middle and root-mean-square radius of the nodes that follow the map.
  PixelPoint centre;
  double radius = 0;
  // Standard error of the map at those nodes, in pixels. Infinite if there are too few.
  double error = HUGE_VAL;

  // How far a small `change` moves those nodes, as a root mean square.
  [[nodiscard]] double reach_of(const Affine2& change) const;
};

// How far a node may miss a fit before it counts half: the larger of these.
struct Tolerance {
  // In pixels.
  double least = 1;
  // In multiples of the median miss, which is large where sections differ much.
  double times_median = 0;
};

// The map of `model` near `start` that most of the flow follows.
[[nodiscard]] Motion fit_motion(std::span<const NodeFlow> flow, const Affine2& start, Model model,
                                const Tolerance& allowed);

}  // namespace jetmatch
