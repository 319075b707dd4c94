#include "jetmatch/stacking/view.h"

#include <algorithm>
#include <cmath>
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
  return resampled(source, to_source, mapping_of(pose), to_frame, window.size(), outside);
}

JetView view_of(const Slice& slice, const Shade& shade, const Piece& pose, double pixel,
                int node_spacing, Viewer& viewer) {
  const cv::Rect2d box = slice.bounds(Affine2::scaling(1 / pixel, 1 / pixel) * pose.affine);
  const auto side = [](double length) {
    return cvCeil((length + 2 * kMargin) / kSideStep) * kSideStep;
  };
  const cv::Size size(side(box.width), side(box.height));
  const cv::Rect window({cvRound(box.x + (box.width - size.width) / 2),
                         cvRound(box.y + (box.height - size.height) / 2)},
                        size);
  return viewer.view(render(slice, shade, pose, window, pixel), window.tl(), pixel, node_spacing);
}

}  // namespace jetmatch::serial
