#pragma once

#include "jetmatch/atlas/labels.h"

namespace jetmatch {

// Microns from `point` to the nearest voxel that has another label than its own, or `limit_um` if
// none is nearer. Voxels are boxes. All beyond the volume is kOutside, and a point there gets the
// limit. The work grows with the square of the answer.
[[nodiscard]] double distance_to_border(const Labels& labels, MicronPoint point, double limit_um);

}  // namespace jetmatch
