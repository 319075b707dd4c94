#pragma once

#include <span>
#include <vector>

#include "jetmatch/image/image.h"

namespace jetmatch {

struct Stroke {
  std::vector<PixelPoint> points;
  // Which part of the object it outlines, from 0.
  int part = 0;
};

// A line drawing. Once framed, its picture's side is the unit of length.
using Drawing = std::vector<Stroke>;

[[nodiscard]] double contour_length(std::span<const PixelPoint> points);
[[nodiscard]] double contour_length(const Stroke& stroke);
[[nodiscard]] double contour_length(const Drawing& drawing);
[[nodiscard]] int count_parts(const Drawing& drawing);
// The drawing must have a point.
[[nodiscard]] cv::Rect2d bounds(const Drawing& drawing);

// Centred in the unit square, with a margin all round. The drawing must have some extent.
[[nodiscard]] Drawing framed(Drawing drawing);

// Black on white and antialiased. Lines end square at their last point, so that cutting one in two
// adds no ink.
[[nodiscard]] cv::Mat1b render(const Drawing& drawing, int side_px, double line_width_px);

}  // namespace jetmatch
