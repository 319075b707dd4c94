#pragma once

#include <functional>
#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

// Holds seated members to what a person has stated of their planes, and calls `reseat` to let the
// others follow. A statement that only repeats what has been found changes nothing else.
void obey_corrections(const Placer& placer, std::span<Member> members,
                      const std::function<void()>& reseat);

// The depth at which the atlas's centre line is so far from bregma. The atlas must have one.
[[nodiscard]] double depth_at_bregma(double bregma_mm, const AtlasViews& views);

}  // namespace jetmatch
