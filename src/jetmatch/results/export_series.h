#pragma once

#include "jetmatch/io/series_file.h"
#include "jetmatch/results/earlier_results.h"

namespace jetmatch {

// Writes each section's picture, and fills in `file.exports`. The series that shows them goes to
// `write`, as JSON, a slice at a time.
void export_series(PlacementFile& file, const std::string& title, OutputSet& outputs,
                   const EarlierResults& earlier, Run& run,
                   const std::function<void(std::string_view)>& write);

}  // namespace jetmatch
