#pragma once

#include "jetmatch/counting/regions.h"
#include "jetmatch/io/output_set.h"

namespace jetmatch {

inline constexpr const char* kPointsFileName = "points.csv";

// Stages the folder's tables of totals, with the intensities of `result` in place of any that they
// had. The new outlines must be staged. Throws std::runtime_error unless they, the statuses and the
// regions chosen show that the counts are of the same placement.
void write_with_earlier_counts(const RegionsResult& result, OutputSet& output);

}  // namespace jetmatch
