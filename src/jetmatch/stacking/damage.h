#pragma once

#include <span>
#include <vector>

#include "jetmatch/stacking/view.h"

namespace jetmatch::serial {

// For each section that is torn, folded or missing a piece, the share of its area that is unlike
// the sections on both sides; 0 for the others. It takes three sections to tell.
[[nodiscard]] std::vector<double> find_damage(const Series& series, std::span<const Piece> poses,
                                              Run& run);

}  // namespace jetmatch::serial
