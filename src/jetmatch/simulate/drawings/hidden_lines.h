#pragma once

#include <span>

#include "jetmatch/simulate/drawings/drawing.h"
#include "jetmatch/simulate/drawings/volumes.h"

namespace jetmatch {

// What is seen of the volumes from far along z: their creases, their outlines, and the curves in
// which one enters another. Each volume is one part. The drawing is not framed.
[[nodiscard]] Drawing visible_lines(std::span<const Polyhedron> volumes);

}  // namespace jetmatch
