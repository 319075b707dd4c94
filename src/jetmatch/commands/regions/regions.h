#pragma once

#include <vector>
#include "jetmatch/commands/command.h"
#include "jetmatch/counting/detect.h"
#include "jetmatch/counting/regions.h"

namespace jetmatch {

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(DetectOptions& options);
[[nodiscard]] std::vector<Flag> flags_of(RegionsOptions& options);

}  // namespace jetmatch
