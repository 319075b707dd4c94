#pragma once

#include <vector>

#include "jetmatch/cohort/groups.h"

namespace jetmatch {

// Every pair of groups in every row where both have an animal.
[[nodiscard]] std::vector<RowTest> test_groups(const GroupsResult& result, Run& run);

// Each group's sides against each other, paired in the animals that have both. None if sides are
// pooled.
[[nodiscard]] std::vector<RowTest> test_sides(const GroupsResult& result);

}  // namespace jetmatch
