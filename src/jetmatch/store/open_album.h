#pragma once

#include "jetmatch/placement/album.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

// From the cache, where it is put on first use. `partial` asks for the one for crops.
[[nodiscard]] Album open_album(const OpenedAtlas& opened, const AtlasViews& views, bool partial,
                               Run& run);

}  // namespace jetmatch
