#pragma once

#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

// Finds the notch or hole that runs through one hemisphere of the series, and sets each member's
// face so that it lies on `side`. A member that does not show it gets a doubt.
void set_faces_by_mark(const Placer& placer, std::span<Member> members, Hemisphere side);

}  // namespace jetmatch
