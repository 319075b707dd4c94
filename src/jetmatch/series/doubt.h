#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/series/member.h"

namespace jetmatch {

// Why a person should look at one of `series` that has a fit. Empty if nobody needs to.
[[nodiscard]] std::vector<std::string> doubts_of(const Member& member,
                                                 std::span<const Member> series,
                                                 const AtlasViews& views);

// The members that keep the order, in runs. Each run but the first starts by going back.
using Runs = std::vector<std::vector<Member*>>;
[[nodiscard]] Runs runs_of(std::span<Member> members, double spacing_um, const AtlasViews& views);

// Whether they go through the same depths twice, as two brains would. Slides that are merely out of
// order go back too, but to depths that were left out.
[[nodiscard]] bool pass_twice(const Runs& runs);

// A few sections may agree with each other by chance, against all the rest.
void doubt_short_runs(const Runs& runs);

}  // namespace jetmatch
