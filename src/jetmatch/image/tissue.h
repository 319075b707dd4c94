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
  // Whether it marks single cells, with nothing between them.
  bool sparse = false;
  // The background's brightness, on a smaller picture, and how far typical tissue departs from it.
  Image empty_slide;
  float typical = 1;

  [[nodiscard]] bool found() const { return !mask.empty(); }
};

// Stain density on a scale where faint and dense structures weigh about the same. It keeps 0 and 1.
[[nodiscard]] Image compressed(const Image& density);

[[nodiscard]] Image uncompressed(const Image& picture);

// Fills `spot` from the tissue around it, and with `usual` far from any.
void paint_over(Image& stain, const Mask& spot, const Mask& tissue, float usual);

// Finds the section in a picture of any range of values. The results have the picture's size; a
// few hundred pixels a side are enough. Nothing is found in a blank picture.
[[nodiscard]] Tissue find_tissue(const Image& picture);

}  // namespace jetmatch
