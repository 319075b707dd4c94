#pragma once

#include <optional>
#include <span>

#include "jetmatch/series/member.h"

namespace jetmatch {

struct Seating {
  // Absent if the numbers were not used.
  std::optional<double> spacing_um;
  // The numbers are enough for an order, but the depths have none.
  bool contradicts_numbers = false;
};

// Gives each located member its verdict and its fit. If they are `in_order`, those with a number
// are weighed together, with the spacing that is given, if any.
Seating seat(const Placer& placer, std::span<Member> members, bool in_order,
             std::optional<double> spacing_um);

}  // namespace jetmatch
