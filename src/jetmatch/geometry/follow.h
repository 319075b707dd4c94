#pragma once

#include <functional>
#include <span>

#include "jetmatch/geometry/mapping.h"

namespace jetmatch {

// Markers whose mesh follows `map` on `tissue` to within `tolerance`, across gaps too, and roughly
// on the glass beside it. All is in the image's pixels. `step` is the size of the map's finest
// detail, and of the narrowest gap. `map` is asked only about points in the image.
//
// There are few markers, and never more than 1,500 besides those of `start`, which come first.
// Cells on tissue never fold: torn edges that overlap are pushed apart. Cells on glass stay folded
// only where opening them would move tissue by more than 50 tolerances. They reach about one
// tolerance into the tissue, or a little more.
[[nodiscard]] Mesh mesh_following(const std::function<PixelPoint(PixelPoint)>& map,
                                  const Contours& tissue, cv::Size2d image, double tolerance,
                                  double step, std::span<const Marker> start = {});

}  // namespace jetmatch
