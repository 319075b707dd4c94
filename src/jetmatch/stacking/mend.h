#pragma once

#include <span>
#include "jetmatch/stacking/view.h"

namespace jetmatch::serial {

// Puts back the loose pieces of each torn section that is not yet mended, by the nearest sound or
// mended section on either side, and poses it anew. A section is sound if its `reliance` is 1.
// Returns whether any is mended.
bool mend_sections(Series& series, std::span<Piece> poses, std::span<const double> reliance,
                   Viewer& viewer, Run& run);

}  // namespace jetmatch::serial
