#pragma once

#include <vector>

#include "jetmatch/io/svg_shapes.h"

namespace jetmatch {

// The shapes that a viewer would show, each cut to the stretches of its outline that can be seen.
// Styles, clips, masks and whatever is painted on top are judged from librsvg's pictures of the
// whole and of each shape alone. Changes `document`. Throws std::runtime_error.
[[nodiscard]] std::vector<SvgShape> visible_svg_shapes(pugi::xml_document& document);

}  // namespace jetmatch
