#pragma once

#include "jetmatch/image/tissue.h"

namespace jetmatch {

// A fragment as if it had not been cut off, by a blade or by the picture's edge. Such an edge is no
// outline of the brain, so what lies along it is drawn on beyond it.
struct Uncut {
  // All are larger than the picture, by `margin` pixels on each side.
  Image density;
  Mask fragment;
  // Where the density is the picture's own.
  Mask seen;
  int margin = 0;
};

[[nodiscard]] Uncut uncut(const Tissue& tissue);

}  // namespace jetmatch
