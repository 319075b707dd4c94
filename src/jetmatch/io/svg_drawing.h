#pragma once

#include <filesystem>
#include <string>

#include "jetmatch/simulate/drawings/drawing.h"

namespace jetmatch {

// Larger files are refused before they are read.
constexpr std::uintmax_t kMaxSvgBytes = 10'000'000;

// The outlines of an SVG file's paths and basic shapes, as far as they can be seen, in its own
// units. Text is ignored, and so is a rectangle that covers the page. The groups at the first level
// that shows more than one thing are the parts; whatever lies beside them is one more. Throws
// std::runtime_error, naming the file.
[[nodiscard]] Drawing read_svg(const std::filesystem::path& path);

// A framed drawing as black lines on white, with a group for each part.
[[nodiscard]] std::string to_svg(const Drawing& drawing, int side_px, double line_width_px);

}  // namespace jetmatch
