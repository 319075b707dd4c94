#pragma once

#include <filesystem>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/base/run.h"

namespace jetmatch {

// Reads and prepares a BrainGlobe folder without the cache. `detail` is that of working_grid.
[[nodiscard]] Atlas load_atlas(const std::filesystem::path& folder, int detail, Run& run);

}  // namespace jetmatch
