#pragma once

#include <optional>
#include <vector>

#include "jetmatch/image/image.h"

namespace jetmatch {

// Cells are sought in a view: the image, averaged down until they are this many pixels wide.
inline constexpr double kViewDiameter = 5;
// Nothing farther from a cell than this many pixels of a view bears on it.
inline constexpr int kViewMargin = 22;

struct FoundCell {
  PixelPoint centre;
  // Where it has fallen two thirds of the way to its surroundings.
  float diameter_px = 0;
  // Its contrast with them, in units of the image's noise.
  float score = 0;
  // The mean of its inner two thirds.
  float intensity = 0;
  // The share of its height that is contrast: 1 for a lone disc, and less for any other shape.
  float likeness = 0;
};

// What the tissue of one image is like where it has no cell.
struct Ground {
  // Between the cells.
  float level = 0;
  // The unit of scores.
  float noise = 1;
  // The level of its brighter parts, which are tissue even if most of it is glass.
  float tissue_level = 0;
};

// A view that has kViewMargin on every side, with its response to blobs of the size of a cell.
class BlobView {
 public:
  explicit BlobView(Image view);

  // One for each block of a few cells' width.
  [[nodiscard]] std::vector<Ground> grounds() const;
  // Those within the margin that reach `threshold`, row by row. Nothing else depends on it. Their
  // positions are counted as if the first pixel within the margin were at `origin`.
  [[nodiscard]] std::vector<FoundCell> cells(Ground ground, double threshold,
                                             cv::Point origin = {}) const;

 private:
  // Its centre is counted from the corner of `pixel`.
  [[nodiscard]] std::optional<FoundCell> cell_at(cv::Point pixel, Ground ground,
                                                 double threshold) const;

  Image view_;
  // Without what is much thinner than a cell.
  Image opened_;
  Image response_;
};

// Of a whole image, from its blocks. Glass has no say in the noise.
[[nodiscard]] Ground ground_of(const std::vector<Ground>& blocks);

// Mirrored at its edges.
[[nodiscard]] Image with_margin(const Image& view);

}  // namespace jetmatch
