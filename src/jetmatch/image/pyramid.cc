#include "jetmatch/image/pyramid.h"

#include <algorithm>

namespace jetmatch {

cv::Size Pyramid::size(int level) const {
  return {((size_.width - 1) >> level) + 1, ((size_.height - 1) >> level) + 1};
}

std::vector<cv::Rect> Pyramid::tiles(const cv::Rect& area, int level) const {
  const cv::Rect within = area & cv::Rect({}, size(level));
  std::vector<cv::Rect> tiles;
  for (int y = within.y - within.y % kTileSide; y < within.br().y; y += kTileSide) {
    for (int x = within.x - within.x % kTileSide; x < within.br().x; x += kTileSide) {
      tiles.push_back(within & cv::Rect(x, y, kTileSide, kTileSide));
    }
  }
  return tiles;
}

Image Pyramid::read(const cv::Rect& area, int level) const {
  const int step = 1 << level;
  const cv::Rect box = cv::Rect(area.tl() * step, area.br() * step) & cv::Rect({}, size_);
  const Image pixels = reader_(box, std::max(area.width, area.height));
  return pixels.size() == area.size() ? pixels : resized(pixels, area.size());
}

}  // namespace jetmatch
