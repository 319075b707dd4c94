#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/series/member.h"

namespace jetmatch {

struct OrderOutcome {
  // Absent if the numbers were not used.
  std::optional<double> spacing_um;
  std::vector<std::string> warnings;
};

// Fits the located members that have a number to the order of those numbers. A member that clearly
// belongs elsewhere stays there, with a doubt. If the depths contradict the numbers as a whole,
// nothing changes.
[[nodiscard]] OrderOutcome impose_order(const Placer& placer, std::span<Member> members,
                                        std::optional<double> spacing_um);

}  // namespace jetmatch
