#pragma once

#include <vector>

#include "jetmatch/cohort/groups.h"
#include "jetmatch/commands/command.h"

namespace jetmatch {

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(GroupsOptions& options);

}  // namespace jetmatch
