#include "jetmatch/measure/patches.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "jetmatch/base/statistics.h"

namespace jetmatch {

std::vector<cv::Rect> patches_of(const cv::Rect& area, int side, std::size_t most) {
  if (area.empty()) return {};
  // The last of a row or column takes what is left, unless that is enough for one more.
  const int columns = std::max(1, (area.width + side / 2) / side);
  const int rows = std::max(1, (area.height + side / 2) / side);
  std::vector<cv::Rect> patches;
  const auto add = [&](int column, int row) {
    const cv::Point from = area.tl() + side * cv::Point(column, row);
    const cv::Rect patch(from, cv::Point(column + 1 < columns ? from.x + side : area.br().x,
                                         row + 1 < rows ? from.y + side : area.br().y));
    if (std::ranges::find(patches, patch) == patches.end()) patches.push_back(patch);
  };
  if (static_cast<std::size_t>(columns) * rows <= most) {
    for (int i = 0; i < columns * rows; ++i) add(i % columns, i / columns);
    return patches;
  }
  // A Fibonacci lattice, which no pattern of sections on a slide lines up with.
  for (std::size_t i = 0; i < most; ++i) {
    const double across = std::fmod(0.5 + static_cast<double>(i) * std::numbers::phi, 1);
    add(static_cast<int>(across * columns), static_cast<int>(spread_index(i, most, rows)));
  }
  return patches;
}

}  // namespace jetmatch
