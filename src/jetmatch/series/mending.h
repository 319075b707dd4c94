#pragma once

#include "jetmatch/series/member.h"

namespace jetmatch {

// Moves a member's loose pieces back together wherever the atlas then fits it better. It is left
// with no location.
void mend(const Placer& placer, Member& member);

// Once the series has chosen its depth, lets the atlas there place the pieces. It keeps that depth.
void mend_in_place(const Placer& placer, Member& member);

}  // namespace jetmatch
