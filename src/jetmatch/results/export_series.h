#pragma once

#include "jetmatch/io/series_file.h"
#include "jetmatch/results/earlier_results.h"

namespace jetmatch {

// Writes each section's picture, fills in `file.exports` and returns the series that shows them.
[[nodiscard]] SeriesFile export_series(PlacementFile& file, OutputSet& outputs,
                                       const EarlierResults& earlier, Run& run);

}  // namespace jetmatch
