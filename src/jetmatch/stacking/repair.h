#pragma once

#include <optional>
#include <span>
#include "jetmatch/stacking/view.h"

namespace jetmatch::serial {

// A torn section put together again.
struct Repair {
  Slice slice;
  Piece pose;
  // How much better its neighbours then agree with it.
  double gain = 0;
};

// Seeks a rigid motion for each loose fragment of a section that is roughly posed. It gives nothing
// unless some fragment, and the whole, then agree clearly better with `neighbours`.
[[nodiscard]] std::optional<Repair> propose_repair(const Series& series,
                                                   std::span<const Piece> poses, int section,
                                                   std::span<const int> neighbours, Viewer& viewer);

}  // namespace jetmatch::serial
