#include "jetmatch/image/cut_edges.h"

#include <opencv2/imgproc.hpp>

#include "jetmatch/image/frame.h"
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// In sizes of the fragment (Spread::size): a cut is this long, strays by no more than this from a
// straight line, and the room around the fragment.
constexpr double kShortestCut = 2;
constexpr double kRaggedness = 0.06;
constexpr double kRoom = 1.5;
// Tissue lies along this share of a cut. A hull's other edges bridge a bay.
constexpr double kFlushShare = 0.9;

void leave_out_cuts(const Mask& fragment, double size, Mask& seen) {
  std::vector<std::vector<cv::Point>> hulls;
  cv::findContours(hull_of(opened(fragment, 2 * kRaggedness * size)), hulls, cv::RETR_EXTERNAL,
                   cv::CHAIN_APPROX_SIMPLE);
  if (hulls.empty()) return;
  std::vector<cv::Point> corners;
  cv::approxPolyDP(hulls[0], corners, kRaggedness * size, true);
  const cv::Point2d middle = cv::Point2d(cv::mean(corners)[0], cv::mean(corners)[1]);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const cv::Point2d from = corners[i];
    const cv::Point2d along = cv::Point2d(corners[(i + 1) % corners.size()]) - from;
    if (cv::norm(along) < kShortestCut * size) continue;
    cv::Point2d inward = cv::Point2d(-along.y, along.x) / cv::norm(along);
    if (inward.dot(middle - from) < 0) inward = -inward;
    const cv::Point2d start = from + 1.5 * kRaggedness * size * inward;
    Mask line(fragment.size(), 0);
    cv::line(line, start, start + along, 255);
    if (cv::mean(fragment, line)[0] < 255 * kFlushShare) continue;
    const double far = seen.cols + seen.rows;
    const cv::Point2d reach = far / cv::norm(along) * along;
    cv::fillConvexPoly(
        seen,
        std::vector<cv::Point>{start - reach, start + reach, start + reach - far * inward,
                               start - reach - far * inward},
        0);
  }
}

}  // namespace

Uncut uncut(const Tissue& tissue) {
  const double size = spread_of(tissue.mask).size();
  Uncut result{.margin = cvCeil(kRoom * size)};
  const auto padded = [m = result.margin](const cv::Mat& image) {
    cv::Mat larger;
    cv::copyMakeBorder(image, larger, m, m, m, m, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED, 0);
    return larger;
  };
  result.fragment = padded(tissue.mask);
  result.seen = eroded(padded(Mask(tissue.mask.size(), 255)), 1);
  leave_out_cuts(result.fragment, size, result.seen);

  const Image density = padded(tissue.density);
  const Image smooth = blurred(density.mul(share_of(result.seen)), 2 * kRaggedness * size) /
                       (blurred(share_of(result.seen), 2 * kRaggedness * size) + 1e-6);
  Image distance;
  cv::Mat1i nearest;
  cv::distanceTransform(~result.seen, distance, nearest, cv::DIST_L2, 5, cv::DIST_LABEL_PIXEL);
  std::vector<float> values(density.total() + 1);
  for (int i = 0; i < static_cast<int>(density.total()); ++i) {
    if (result.seen(i) != 0) values[nearest(i)] = smooth(i);
  }
  result.density = density.clone();
  for (int i = 0; i < static_cast<int>(density.total()); ++i) {
    if (result.seen(i) == 0) result.density(i) = values[nearest(i)];
  }
  return result;
}

}  // namespace jetmatch
