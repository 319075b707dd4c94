#pragma once

#include <map>
#include <vector>

#include "jetmatch/measure/section_map.h"

namespace jetmatch {

// The last point is joined to the first.
using Ring = std::vector<PixelPoint>;
// An outline, then its holes.
using Polygon = std::vector<Ring>;
using Outlines = std::map<Zone, std::vector<Polygon>>;

// The pieces of each zone, in the image's pixels. Rings pass through the middles of the overview's
// pixel edges, so no two of one zone touch or cross, as QuPath's geometry library requires.
[[nodiscard]] Outlines trace_outlines(const Overview& overview);

}  // namespace jetmatch
