#pragma once

#include <opencv2/core/types.hpp>
#include <optional>
#include <pugixml.hpp>
#include <string_view>
#include <vector>

#include "jetmatch/simulate/drawings/drawing.h"

namespace jetmatch {

constexpr double kSvgPixelsPerInch = 96;

// A path, a basic shape or a clone (<use>), whether it can be seen or not.
struct SvgShape {
  pugi::xml_node node;
  // In the units of the page. A clone has none.
  Drawing outline;
  // A rectangle that covers the page.
  bool backdrop = false;
};

// Without its namespace's prefix.
[[nodiscard]] std::string_view svg_tag(pugi::xml_node node);

// If the <svg> element states one.
[[nodiscard]] std::optional<cv::Rect2d> svg_page(pugi::xml_node svg);

// Of a document prepared for painting, in that order. Those wholly off the page are left out.
// Throws std::runtime_error.
[[nodiscard]] std::vector<SvgShape> list_svg_shapes(pugi::xml_node svg);

}  // namespace jetmatch
