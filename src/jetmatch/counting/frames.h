#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/survey.h"
#include "jetmatch/io/point_table.h"

namespace jetmatch {

// One way to read a table's positions.
struct TableFrame {
  // By image, from the table's positions to its pixels.
  std::vector<Affine2> to_pixels;
  // As in "positions are in pixels".
  std::string name;
  // Whether the program that wrote the table could have meant it. Otherwise it only shows a doubt.
  bool plausible = true;
};

// The frames that the table's headings leave open, the likeliest first. `used` are the images that
// it has rows on. Throws std::runtime_error if it gives lengths and a pixel size is not known.
[[nodiscard]] std::vector<TableFrame> frames_of(const PointTable& table, const Survey& survey,
                                                std::span<const std::size_t> used);

}  // namespace jetmatch
