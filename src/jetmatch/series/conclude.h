#pragma once

#include <span>
#include <vector>
#include "jetmatch/series/member.h"

namespace jetmatch {

// Warps each member on its settled plane, and weighs all the evidence on it. Every section is
// warped roughly first, which shows how their stain tints each region if they `share_stain`.
[[nodiscard]] std::vector<Placement> conclude(const Placer& placer, std::span<Member> members,
                                              bool share_stain);

}  // namespace jetmatch
