#pragma once

#include <functional>
#include <vector>
#include "jetmatch/image/image.h"

namespace jetmatch {

// One channel of a picture of any size, of which only what is asked for is read. Level n has 2^n
// pixels of level 0 to each of its own along a side. Any number of threads may use one at once.
class Pyramid {
 public:
  static constexpr int kTileSide = 1024;

  // Gives `box` of level 0, averaged down until no side exceeds `longest_side`.
  using Reader = std::function<Image(const cv::Rect& box, int longest_side)>;

  Pyramid() = default;
  Pyramid(cv::Size size, Reader reader) : size_(size), reader_(std::move(reader)) {}

  [[nodiscard]] bool empty() const { return !reader_; }
  [[nodiscard]] cv::Size size(int level = 0) const;
  // Those that `area` of a level falls into, cut to it, row by row.
  [[nodiscard]] std::vector<cv::Rect> tiles(const cv::Rect& area, int level = 0) const;
  // `area` is in the level's own pixels, and within it.
  [[nodiscard]] Image read(const cv::Rect& area, int level = 0) const;
  // A box of level 0, at no more than `longest_side`.
  [[nodiscard]] Image shrunk(const cv::Rect& box, int longest_side) const {
    return reader_(box, longest_side);
  }
  // All of it, at no more than `longest_side`.
  [[nodiscard]] Image overview(int longest_side) const {
    return reader_({{}, size_}, longest_side);
  }

 private:
  cv::Size size_;
  Reader reader_;
};

}  // namespace jetmatch
