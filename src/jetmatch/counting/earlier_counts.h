#pragma once

#include "jetmatch/io/output_set.h"
#include "jetmatch/io/table.h"

namespace jetmatch {

inline constexpr const char* kRegionsFileName = "regions.csv";
inline constexpr const char* kPointsFileName = "points.csv";

// The folder's regions.csv, with the intensities of `measured` in place of any that it had. The new
// labels must be staged. Throws std::runtime_error unless they and the statuses show that the
// counts are of the same placement.
[[nodiscard]] Table with_earlier_counts(const Table& measured, const OutputSet& output);

}  // namespace jetmatch
