#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

// Sets `nr` throughout one series, from each scan's name, its place in its file and its sections'
// places on the slide.
// Returns a sentence on how it did.
[[nodiscard]] std::string number_series(std::span<std::vector<Section>> scans,
                                        std::span<const std::string> names,
                                        const std::string& pattern, Run& run);

// The same anew for the sections of a whole run, in any order. A correction's number prevails.
void renumber(std::span<Section> sections, const std::string& pattern);

// By series, then number, then name.
[[nodiscard]] bool is_listed_before(const Section& a, const Section& b);

}  // namespace jetmatch
