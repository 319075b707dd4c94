#pragma once

#include <span>
#include <string>

#include "jetmatch/measure/track.h"
#include "jetmatch/report/place/place_report.h"

namespace jetmatch {

// Tracks as the layer of a brain's page. Their points are in the pixels of the files that were
// placed. `dye`, if it has a name, is shown for the sections that they lie on.
[[nodiscard]] std::string layer_of(std::span<const Track> tracks, const Brain& brain,
                                   const ReportSignal& dye = {});

}  // namespace jetmatch
