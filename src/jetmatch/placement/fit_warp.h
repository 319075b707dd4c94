#pragma once

#include "jetmatch/geometry/mesh.h"
#include "jetmatch/placement/fit.h"
#include "jetmatch/placement/specimen.h"

#include "jetmatch/base/run.h"

namespace jetmatch {

// Bends the atlas onto a section within the plane of `fit`, from coarse structure to fine. The warp
// is smooth and has no folded cells. Where the section is unlike the atlas, as at a tear or a
// missing piece, it follows the surrounding tissue.
[[nodiscard]] Mapping fit_warp(const AtlasViews& views, const Specimen& specimen, const Fit& fit,
                               Run& run);

}  // namespace jetmatch
