#pragma once

#include "jetmatch/image/image.h"

namespace jetmatch {

// One section with its background removed, whatever the stain.
struct Tissue {
  // Zero on the background, about 1 on typical tissue, and more where the stain is denser.
  Image density;
  // The section's pieces without dust and labels. Ventricles and other holes count as inside.
  Mask mask;
  // The same with all that may be faint tissue, or only glow.
  Mask widest;
  // Whether the stain is dark on a bright background.
  bool dark_on_bright = false;

  [[nodiscard]] bool found() const { return !mask.empty(); }
};

// Stain density on a scale where faint and dense structures weigh about the same. It keeps 0 and 1.
[[nodiscard]] Image compressed(const Image& density);

// Finds the section in a picture of any range of values. The results have the picture's size; a
// few hundred pixels a side are enough. Nothing is found in a blank picture.
[[nodiscard]] Tissue find_tissue(const Image& picture);

}  // namespace jetmatch
