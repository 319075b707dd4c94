#pragma once

#include <span>
#include "jetmatch/series/member.h"

namespace jetmatch {

// Makes a member's landmarks settle its face, depth and tilt, as far as they can and a person has
// not `given` those. A few leave the tilt nearly as it was known or found.
void hold_to_landmarks(const Placer& placer, const Constraints& given, Member& member);

// How far the placement misses the landmark that it fits worst, in microns; 0 if there is none.
[[nodiscard]] double worst_miss_um(const Member& member, const Placement& placement);

}  // namespace jetmatch
