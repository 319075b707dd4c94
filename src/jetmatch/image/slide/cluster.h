#pragma once

#include <vector>

#include "jetmatch/image/slide/pieces.h"
#include "jetmatch/image/tissue.h"

namespace jetmatch::slide {

// Pieces that may be one section.
struct Cluster {
  std::vector<int> labels;
  std::vector<cv::Point> border;
  cv::Rect box;
  double area = 0;
  cv::Point2d centre;
  // The two that it was last made from, if any.
  std::vector<Cluster> halves;

  // The side of a square of the same area, which all distances are measured against.
  [[nodiscard]] double width() const { return std::sqrt(area); }
  // Area as a share of its convex hull's.
  [[nodiscard]] double solidity() const;
  // Length over breadth.
  [[nodiscard]] double elongation() const;
};

// One for each piece, largest first.
[[nodiscard]] std::vector<Cluster> clusters_of(const Pieces& pieces);

[[nodiscard]] Mask mask_of(const std::vector<Cluster>& clusters, const Pieces& pieces);

[[nodiscard]] Cluster joined(const Cluster& a, const Cluster& b);

// The least distance between them in pixels, or anything above `limit` if it is above that.
[[nodiscard]] double gap_between(const Cluster& a, const Cluster& b, double limit);

// The length of the smaller one's border that runs close along the other, in its own widths.
[[nodiscard]] double contact_between(const Cluster& a, const Cluster& b);

// It alone, on empty glass. Only the density and the masks are set.
[[nodiscard]] Tissue tissue_of(const Cluster& cluster, const Pieces& pieces);

}  // namespace jetmatch::slide
