#pragma once

#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

// A picture is sound if its match is no accident. That is judged by its lead (see Location) and by
// the share of its set that is sound, never by its score, which depends on stain, plane and atlas.

// The chance that it is, before its neighbours are heard.
[[nodiscard]] double soundness_of(double lead, double sound_share);

// The share that best explains the leads of those that have a fit.
[[nodiscard]] double sound_share_of(std::span<const Member> members);

// Whether the sound members look like a brain, but not in the detail that sections of this atlas's
// own species do. `size_is_odd` says that their stated pixel size already suggests so.
[[nodiscard]] bool seem_another_species(const Placer& placer, std::span<const Member> members,
                                        bool size_is_odd);

}  // namespace jetmatch
