#pragma once

#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

// Finds the notch or hole that runs through one hemisphere of the series, and sets each member's
// face so that it lies on `side`. A member that does not show it gets a doubt.
void set_faces_by_mark(const Placer& placer, std::span<Member> members, Hemisphere side);

// That was judged before the series was heard. This turns over a member whose mark has come to lie
// on the other side, as when it is now the other way up.
void keep_mark_on(Hemisphere side, const Placer& placer, Member& member);

[[nodiscard]] bool mark_is_on(Hemisphere side, const Member& member, const AtlasViews& views);

}  // namespace jetmatch
