#pragma once

#include <filesystem>
#include <string>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/base/run.h"

#include "jetmatch/study/brain.h"

namespace jetmatch {

inline constexpr const char* kDefaultAtlas = "allen-mouse";

// Opens a BrainGlobe folder, an atlas that BrainGlobe has installed, or a known atlas, which is
// fetched on first use. The first call prepares the atlas; later ones load it from the cache.
[[nodiscard]] OpenedAtlas open_atlas(const std::string& name_or_folder, Run& run);

// Its references at twice the detail, for the warp. Empty if its files hold no more.
[[nodiscard]] std::vector<Reference> open_close_references(const OpenedAtlas& opened, Run& run);

}  // namespace jetmatch
