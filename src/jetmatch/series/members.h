#pragma once

#include "jetmatch/series/member.h"
#include "jetmatch/study/place_options.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

// Throws std::invalid_argument, naming the flag, for options that make no sense in this atlas.
void check_options(const PlaceOptions& options, const AtlasViews& views);

// What the flags and the corrections say of one section. Throws std::invalid_argument for a
// correction that this atlas rules out.
[[nodiscard]] Member member_for(const Section& section, const Specimen& specimen,
                                const PlaceOptions& options, const AtlasViews& views);

}  // namespace jetmatch
