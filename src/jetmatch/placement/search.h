#pragma once

#include <vector>

#include "jetmatch/placement/album.h"
#include "jetmatch/placement/fit.h"
#include "jetmatch/placement/specimen.h"

namespace jetmatch {

// A rough fit for each depth of depth_grid(). Its score is -1 where nothing is allowed.
using RoughFits = std::vector<Fit>;

// Compares a section, at every rotation, with every page that the constraints allow.
[[nodiscard]] RoughFits search_album(const Album& album, const AtlasViews& views,
                                     const Specimen& specimen, const Constraints& known);

}  // namespace jetmatch
