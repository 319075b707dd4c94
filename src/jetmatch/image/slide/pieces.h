#pragma once

#include <vector>

#include "jetmatch/image/image.h"

namespace jetmatch::slide {

// The stained things on a slide, cut apart wherever two merely touch.
struct Pieces {
  // Zero on the glass, and more where the stain is denser.
  Image stain;
  // 0 for glass; pieces count from 1.
  cv::Mat1i labels;
  int count = 0;
  // Labels, scale bars, the slide's edge and the like.
  Mask manufactured;
  // A holder around the slide.
  Mask frame;

  // The least stain that counts as tissue.
  float threshold = 0;
};

[[nodiscard]] Pieces find_pieces(const Image& picture);

}  // namespace jetmatch::slide
