#include "jetmatch/stacking/view.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/image/resample.h"

namespace jetmatch::serial {
namespace {

// Empty pixels around the tissue. Opposite margins add up.
constexpr int kMargin = 6;
// Sides are multiples of this, so that few transforms serve a whole series.
constexpr int kSideStep = 16;
// Shades are averaged down to this many pixels for each one wanted, and then interpolated.
constexpr double kOversampling = 1.5;

}  // namespace

std::vector<Mask> cells_of(const Mapping& mapping, const Affine2& to_mask, cv::Size size) {
  std::vector<Mask> cells(mapping.pieces.size());
  cells[0] = Mask(size, 255);
  for (std::size_t i = cells.size() - 1; i > 0; --i) {
    cells[i] = enclosed(mapping.pieces[i].mask, to_mask, size) & cells[0];
    cells[0] &= ~cells[i];
  }
  return cells;
}

Mapping posed(Mapping mending, const Piece& pose) {
  for (Piece& piece : mending.pieces) {
    piece.affine = pose.affine * piece.affine;
    piece.bend = pose.bend;
  }
  return mending;
}

Image render(const Slice& slice, const Shade& shade, const Piece& pose, const cv::Rect& window,
             double pixel) {
  Image source;
  shade.convertTo(source, CV_32F);
  const double magnification = std::sqrt(std::abs(pose.affine.determinant()));
  const double kept = kOversampling * slice.pixel * magnification / pixel;
  if (kept < 1 / kOversampling) {
    source = shrunk_to(source, cvCeil(kept * std::max(source.cols, source.rows)));
  } else if (kept < kOversampling) {
    source = blurred(source, 0.5 * kOversampling / kept);
  }
  const cv::Rect2d& box = slice.box;
  const Affine2 to_source = Affine2::scaling(source.cols / box.width, source.rows / box.height) *
                            Affine2::translation({-box.x, -box.y});
  const Affine2 to_frame{pixel, 0, pixel * window.x, 0, pixel, pixel * window.y};
  const float outside = slice.kind == Slice::Kind::kOutlined ? 0 : kTissueShade;
  if (!slice.is_mended())
    return resampled(source, to_source, mapping_of(pose), to_frame, window.size(), outside);
  // Glass is 0, so the pieces add up, and no seam shows where two meet.
  Image sum(window.size(), 0.0F);
  const Mapping whole = posed(slice.mending, pose);
  for (std::size_t i = 0; const Mask& cell : cells_of(whole, to_source, source.size())) {
    sum += resampled(source.mul(share_of(cell)), to_source, mapping_of(whole.pieces[i++]), to_frame,
                     window.size());
  }
  return sum;
}

JetView view_of(const Slice& slice, const Shade& shade, const Piece& pose, double pixel,
                int node_spacing, Viewer& viewer, ViewParts parts) {
  const cv::Rect2d box = slice.bounds(Affine2::scaling(1 / pixel, 1 / pixel) * pose.affine);
  const auto side = [](double length) {
    return cvCeil((length + 2 * kMargin) / kSideStep) * kSideStep;
  };
  const cv::Size size(side(box.width), side(box.height));
  const cv::Rect window({cvRound(box.x + (box.width - size.width) / 2),
                         cvRound(box.y + (box.height - size.height) / 2)},
                        size);
  return viewer.view(render(slice, shade, pose, window, pixel), window.tl(), pixel, node_spacing,
                     parts);
}

}  // namespace jetmatch::serial
