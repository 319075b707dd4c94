#pragma once

#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/measure/dye_walk.h"

namespace jetmatch {

// The tracks among the ridges of dye on sections that lie in `planes`. A track is straight, starts
// at the brain's surface, and has dye on most of the way that the sections show. The best
// supported is first.
[[nodiscard]] std::vector<Track> find_dye_tracks(std::vector<TrackPoint> ridges,
                                                 const SectionPlanes& planes, const Atlas& atlas,
                                                 Run& run);

}  // namespace jetmatch
