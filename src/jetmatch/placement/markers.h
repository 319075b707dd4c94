#pragma once

#include "jetmatch/geometry/bend.h"
#include "jetmatch/geometry/mesh.h"

#include "jetmatch/image/image.h"

namespace jetmatch {

// A warp with no folded cells that follows `bend` on the tissue and dies away around it.
//
// `bend`, `tissue` and `spacing` are in the pixels of a canvas that `to_image` lays on an image of
// `image_size`. The markers form equilateral triangles in the image, so every program triangulates
// them alike, at any size of the image.
[[nodiscard]] Mesh as_markers(const Bend& bend, const Affine2& to_image, const Mask& tissue,
                              cv::Size image_size, double spacing);

}  // namespace jetmatch
