#pragma once

#include <map>

#include "jetmatch/study/brain.h"

namespace jetmatch {

// For the sections that a person has accepted, by their index: the placements that were seen, from
// the results in `brain.options.accepted_in`. One is left out if that run did not place the same
// picture in the same atlas, or if the section's own correction has changed since.
[[nodiscard]] std::map<std::size_t, Placement> accepted_placements(const Brain& brain);

}  // namespace jetmatch
