#pragma once

#include <vector>

#include "jetmatch/image/judge.h"
#include "jetmatch/image/slide/cluster.h"

namespace jetmatch::slide {

// A section seldom breaks into more large pieces than this.
inline constexpr int kMostBrokenPieces = 3;

// Gathers the pieces into sections and drops what is debris. Neighbours are joined, the closest
// first, and `judge` then says which of those joins to undo. In doubt, pieces stay together: two
// sections taken for one fit the atlas badly and are flagged, whereas half a section may fit well.
[[nodiscard]] std::vector<Cluster> sections_among(const Pieces& pieces, const Judge& judge);

}  // namespace jetmatch::slide
