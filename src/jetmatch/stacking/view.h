#pragma once

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/registration/view.h"
#include "jetmatch/stacking/slice.h"

namespace jetmatch::serial {

// For each piece of `mapping`, the pixels that it holds on a mask of `size`.
[[nodiscard]] std::vector<Mask> cells_of(const Mapping& mapping, const Affine2& to_mask,
                                         cv::Size size);

// Each piece of `mending`, and then `pose`.
[[nodiscard]] Mapping posed(Mapping mending, const Piece& pose);

// The part `window` of the frame, in pixels of size `pixel`, as a mended and posed section fills
// it.
[[nodiscard]] Image render(const Slice& slice, const Shade& shade, const Piece& pose,
                           const cv::Rect& window, double pixel);

// Outlines and large structures, with a reach of about 6 pixels. Short kernels place them well.
inline constexpr Bank kFormBank{.scales = 3, .orientations = 6, .sigma = 2.4, .k_step = 0.55};
// Outlines grow and shrink between sections, and a strict fit would cling to one side of them.
inline constexpr Tolerance kFormTolerance{.least = 0.7, .times_median = 2};

// The jets of a posed section; see Viewer::view.
[[nodiscard]] JetView view_of(const Slice& slice, const Shade& shade, const Piece& pose,
                              double pixel, int node_spacing, Viewer& viewer,
                              ViewParts parts = ViewParts::kPhases);

}  // namespace jetmatch::serial
