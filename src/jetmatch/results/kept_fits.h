#pragma once

#include <map>
#include <span>

#include "jetmatch/base/run.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {

// The placements that a person has seen and that a new run must keep, by their section's index:
// those of `edits`, and for the sections that the corrections accept, those of the results in
// `brain.options.accepted_in`. One is left out if it is of another picture or atlas, or if what is
// said of its section has changed since. Warns of edits that do not hold.
[[nodiscard]] std::map<std::size_t, Placement> kept_fits(const Brain& brain,
                                                         std::span<const Edit> edits, Run& run);

}  // namespace jetmatch
