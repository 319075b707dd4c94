#pragma once

#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

// The side that a member's tissue is from. A part counts as one side's if nearly all of it is.
[[nodiscard]] Hemisphere hemisphere_of(const Member& member, const AtlasViews& views);

// Reflects a part that was placed on the other side than the one that the user named.
void move_part_to_named_side(const AtlasViews& views, Member& member);

// A sagittal picture fits both hemispheres. Unless the user has named a side, or stated
// planes that lie on one, the members go to the left one, or from left to right if their order
// crosses the midline.
void settle_sagittal_sides(const AtlasViews& views, std::span<Member> members, SeriesFit& series);

}  // namespace jetmatch
