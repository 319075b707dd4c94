#pragma once

#include <vector>

#include "jetmatch/image/image.h"

namespace jetmatch {

// Averages an image down by any factor, corners on corners, from tiles that need not overlap.
// Given the same tiles in the same order, a pixel has the same bits whichever part is asked for.
class Reduction {
 public:
  Reduction(cv::Size full, cv::Size reduced)
      : columns_(full.width, reduced.width), rows_(full.height, reduced.height) {}

  [[nodiscard]] cv::Size size() const { return {columns_.size(), rows_.size()}; }
  [[nodiscard]] Affine2 to_full() const { return Affine2::scaling(columns_.step, rows_.step); }
  // The full pixels that go into some reduced ones.
  [[nodiscard]] cv::Rect source_of(const cv::Rect& area) const;

  // Adds the share of `tile`, which lies at `corner` of the full image, to `sums`, which lies at
  // `origin` of the reduced one.
  void add(const Image& tile, cv::Point corner, Image& sums, cv::Point origin) const;

 private:
  struct Axis {
    Axis(int full, int reduced);
    [[nodiscard]] int size() const { return static_cast<int>(first.size()); }
    // The reduced pixels among `wanted` that draw on `full`.
    [[nodiscard]] cv::Range touched_by(cv::Range full, cv::Range wanted) const;

    double step;
    int taps;
    // By reduced pixel, the full ones that it covers, and `taps` weights from the first.
    std::vector<int> first;
    std::vector<int> end;
    std::vector<float> weights;
  };

  Axis columns_;
  Axis rows_;
};

}  // namespace jetmatch
