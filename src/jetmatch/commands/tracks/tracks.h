#pragma once

#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/counting/tracks.h"

namespace jetmatch {

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(TracksOptions& options);

}  // namespace jetmatch
