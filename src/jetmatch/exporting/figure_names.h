#pragma once

#include <span>
#include <string>

#include "jetmatch/io/svg_figure.h"

namespace jetmatch {

struct NamedArea {
  std::string name;
  std::span<const Polygon> pieces;
};

// About how wide text is at the usual size, in millimetres.
[[nodiscard]] double width_of_text(std::string_view text);

// Writes each name where its area is widest, on a patch of `ground`. One that does not fit there is
// left out, or if `all` is set, moved aside within `frame` and given a line.
void draw_names(SvgFigure& figure, std::span<const NamedArea> areas, const Affine2& to_mm,
                const cv::Rect2d& frame, bool all, Rgb ink, Rgb ground);

}  // namespace jetmatch
