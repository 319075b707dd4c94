#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>

namespace jetmatch::decode {

[[nodiscard]] bool has_svg_suffix(const std::filesystem::path& path);

struct SvgPicture {
  // As the file states it.
  cv::Size size;
  // 8-bit RGBA.
  cv::Mat pixels;
};

// Draws an SVG file with a longest side of `side` pixels, or at its own size for 0. Nothing but
// that file is read. Errors give only the cause, and one is a picture larger than `most_side`.
[[nodiscard]] SvgPicture draw_svg(const std::filesystem::path& path, int side, int most_side);

}  // namespace jetmatch::decode
