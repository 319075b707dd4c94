#pragma once

#include "jetmatch/placement/section_warp.h"

namespace jetmatch {

// The tissue that is seen, and wherever the atlas has some that this stain would not show: pale
// fibres, or all between a sparse stain's cells. It is in the specimen's pixels.
[[nodiscard]] Contours counted_tissue(const SectionWarp& warp);

}  // namespace jetmatch
