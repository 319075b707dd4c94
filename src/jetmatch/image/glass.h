#pragma once

#include "jetmatch/image/tissue.h"

namespace jetmatch {

// A section at the full detail of its picture.
struct CloseView {
  // The pixels of the picture that the images show.
  cv::Rect box;
  // As in Tissue, but with any glare left in.
  Image density;
  // Where there is tissue and not bare glass, within the section too.
  Mask covered;
  // The least density that can be told from glass.
  float faintest = 0;
  // From 0 to 1: how far the stain marks cells and nothing between them, so that tissue with few
  // cells looks like glass.
  double patchiness = 0;
};

// `tissue` was found in a smaller copy of `picture`. A sparse stain shows no glass within its
// outline.
[[nodiscard]] CloseView look_closely(const Image& picture, const Tissue& tissue);

}  // namespace jetmatch
