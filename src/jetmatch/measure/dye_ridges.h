#pragma once

#include <vector>

#include "jetmatch/image/pyramid.h"
#include "jetmatch/measure/section_map.h"
#include "jetmatch/measure/track_line.h"

namespace jetmatch {

// The crests of whatever is narrow and much brighter than its surroundings, on one section and away
// from its edge. `pixels` are those of the image that `map` is of. The caller fills in the points'
// section and error.
[[nodiscard]] std::vector<TrackPoint> dye_ridges(const Pyramid& pixels, const SectionMap& map);

}  // namespace jetmatch
