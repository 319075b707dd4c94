#include "jetmatch/placement/markers.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace jetmatch {
namespace {

// Distances from the tissue, in marker spacings. A cell that holds tissue has all its corners
// within the first, and moves fully. Markers beyond it stand still, and there are none beyond the
// second.
constexpr double kMovingWithin = 1;
constexpr double kMarkedWithin = 2;
// Markers lie at most this share outside the image, short of the fixed corners at 0.1.
constexpr double kOutsideImage = 0.08;
// Folds are undone by keeping this share of the bend, first off the tissue and then everywhere.
constexpr double kEasing = 0.7;
constexpr int kEasingsOffTissue = 4;

struct Site {
  PixelPoint position;
  PixelPoint shift;
  bool on_tissue;
};

}  // namespace

Mesh as_markers(const Bend& bend, const Affine2& to_image, const Mask& tissue, cv::Size image_size,
                double spacing) {
  const int margin = cvCeil(kMarkedWithin * spacing) + 1;
  Mask empty;
  cv::copyMakeBorder(~tissue, empty, margin, margin, margin, margin, cv::BORDER_CONSTANT, 255);
  Image distance;
  cv::distanceTransform(empty, distance, cv::DIST_L2, cv::DIST_MASK_5);

  // The lattice is stretched a little, so that its last rows and columns lie outside the image.
  const double step = spacing * std::sqrt(std::abs(to_image.determinant()));
  const PixelPoint size{1.0 * image_size.width, 1.0 * image_size.height};
  const PixelPoint span = (1 + 2 * kOutsideImage) * size;
  const int columns = cvCeil(span.x / step);
  const int rows = cvCeil(span.y / (step * std::numbers::sqrt3 / 2));
  const Affine2 to_canvas = to_image.inverse();
  std::vector<Site> sites;
  for (int row = 0; row <= rows; ++row) {
    for (int halves = row % 2; halves <= 2 * columns; halves += 2) {
      const PixelPoint p =
          PixelPoint{span.x * halves / (2 * columns), span.y * row / rows} - kOutsideImage * size;
      const PixelPoint on_canvas = to_canvas(p);
      const cv::Point at(cvFloor(on_canvas.x) + margin, cvFloor(on_canvas.y) + margin);
      if (!at.inside({{}, distance.size()}) || distance(at) > kMarkedWithin * spacing) continue;
      // Cells that reach a fixed corner are slivers, which the least movement would fold.
      const bool on_rim = row == 0 || row == rows || halves <= 1 || halves >= 2 * columns - 1;
      const bool moves = !on_rim && distance(at) <= kMovingWithin * spacing;
      sites.push_back(
          {p, moves ? to_image.linear(bend.shift_at(on_canvas)) : PixelPoint{}, distance(at) == 0});
    }
  }

  for (int easings = 0;; ++easings) {
    std::vector<Marker> markers;
    for (const Site& site : sites) markers.push_back({site.position + site.shift, site.position});
    Mesh warp(size.x, size.y, std::move(markers));
    if (warp.folded_cells() == 0) return warp;
    for (Site& site : sites) {
      if (!site.on_tissue || easings >= kEasingsOffTissue) site.shift = kEasing * site.shift;
    }
  }
}

}  // namespace jetmatch
