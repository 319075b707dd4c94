#pragma once

#include <span>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/image/pyramid.h"
#include "jetmatch/measure/cells/blobs.h"
#include "jetmatch/measure/reduction.h"

namespace jetmatch {

// A cell of fewer pixels cannot be told from noise or dust.
inline constexpr double kLeastDiameterPx = 2.5;

// Finds the bright cells of one size in one image. Any number of threads may use it at once.
class CellFinder {
 public:
  // Reads a sample of the image, to learn its noise. `diameter_px` is in widths of a pixel, and
  // `pixel_aspect` is a pixel's height over its width.
  CellFinder(Pyramid pixels, double diameter_px, double pixel_aspect, Run& run);

  // The cells whose centres lie in `area` and whose scores reach `threshold`, from top to bottom.
  // They are exactly those that any larger area or lower threshold gives there with such scores.
  [[nodiscard]] std::vector<FoundCell> find(const cv::Rect& area, double threshold, Run& run) const;

 private:
  // Goes down through `area` of the view, decoding each pixel once.
  void scan(const cv::Rect& area, Run& run,
            const std::function<void(const BlobView&, cv::Point origin)>& use) const;

  Pyramid pixels_;
  Reduction reduction_;
  Ground ground_;
};

// The size of the view of an image.
[[nodiscard]] cv::Size view_size(cv::Size image, double diameter_px, double pixel_aspect);

// The noise that an image is taken to have at least, even if it was drawn or its background was
// clipped. `sample` is some of its pixels.
[[nodiscard]] float least_noise_of(const Image& sample);

}  // namespace jetmatch
