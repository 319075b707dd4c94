#include "jetmatch/stacking/slice.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/image/on_slide.h"
#include "jetmatch/image/tissue.h"

namespace jetmatch::serial {
namespace {

// The outermost points in this many directions give the tissue's extent to half a percent.
constexpr int kHullCorners = 32;
// Texture is the band between these blurs, in pixels of a copy of this size.
constexpr int kTextureSide = 128;
constexpr double kGrainBlur = 1;
constexpr double kLightingBlur = 8;
// What is broader than this is taken for uneven lighting when sections are matched.
constexpr double kLargestFormBlur = 16;
// That band holds a quarter of the deviation of pure noise, and more of any real texture.
constexpr double kLeastTexture = 0.35;

double deviation(const Image& image) {
  cv::Scalar mean;
  cv::Scalar sd;
  cv::meanStdDev(image, mean, sd);
  return sd[0];
}

std::vector<PixelPoint> hull_of(const Mask& mask, PixelPoint pixel) {
  std::vector<PixelPoint> points;
  for (int row = 0; row < mask.rows; ++row) {
    int left = 0;
    int right = mask.cols - 1;
    while (left <= right && mask(row, left) == 0) ++left;
    while (right > left && mask(row, right) == 0) --right;
    if (left <= right)
      points.insert(points.end(), {{1.0 * left, 1.0 * row}, {1.0 * right, 1.0 * row}});
  }
  std::vector<PixelPoint> hull = hull_around(points);
  for (PixelPoint& p : hull) p = {(p.x + 0.5) * pixel.x, (p.y + 0.5) * pixel.y};
  return hull;
}

ShadedSlice outlined(const Tissue& tissue, PixelPoint pixel) {
  const cv::Moments m = cv::moments(tissue.mask, true);
  const Mask stained = tissue.density > 0;
  const cv::Rect box = cv::boundingRect(stained);
  Shade shade;
  compressed(tissue.density(box)).convertTo(shade, CV_8U, kTissueShade);
  return {{.kind = Slice::Kind::kOutlined,
           .centre = {(m.m10 / m.m00 + 0.5) * pixel.x, (m.m01 / m.m00 + 0.5) * pixel.y},
           .diameter = std::sqrt(8 * (m.mu20 + m.mu02) / m.m00) * pixel.x,
           .box = {box.x * pixel.x, box.y * pixel.y, box.width * pixel.x, box.height * pixel.y},
           .hull = hull_of(stained, pixel),
           .pixel = pixel.x},
          shade};
}

// The lighting is removed, or the frame's own edges and corners would be the strongest features.
ShadedSlice frame_filling(const Image& picture, cv::Size2d size, Slice::Kind kind) {
  const Image small = shrunk_to(picture, kTextureSide);
  const Image lighting = blurred(small, kLightingBlur);
  const double texture = deviation(blurred(small, kGrainBlur) - lighting);
  const double rounding = 1e-5 * cv::norm(small, cv::NORM_INF);
  if (!(texture > kLeastTexture * deviation(small - lighting) + rounding)) return {};
  const Image detail = picture - resized(blurred(small, kLargestFormBlur), picture.size());
  Shade shade;
  detail.convertTo(shade, CV_8U, kTissueShade / (3 * deviation(detail)), kTissueShade);
  return {{.kind = kind,
           .centre = {size.width / 2, size.height / 2},
           .diameter = std::hypot(size.width, size.height) * std::sqrt(2.0 / 3),
           .box = {{}, size},
           .hull = {{0, 0}, {size.width, 0}, {size.width, size.height}, {0, size.height}},
           .pixel = size.width / picture.cols},
          shade};
}

}  // namespace

std::vector<PixelPoint> hull_around(std::span<const PixelPoint> points) {
  std::vector<PixelPoint> hull;
  for (int corner = 0; corner < kHullCorners; ++corner) {
    const PixelPoint way =
        Affine2::rotation(2 * std::numbers::pi * corner / kHullCorners).linear({1, 0});
    hull.push_back(std::ranges::max(points, {}, [way](PixelPoint p) { return dot(way, p); }));
  }
  return hull;
}

void Slice::scale(double factor) {
  centre = factor * centre;
  diameter *= factor;
  box = {factor * box.tl(), factor * box.br()};
  for (PixelPoint& corner : hull) corner = factor * corner;
  pixel *= factor;
}

cv::Rect2d Slice::bounds(const Affine2& map) const {
  cv::Point2d low(HUGE_VAL, HUGE_VAL);
  cv::Point2d high = -low;
  for (const PixelPoint corner : hull) {
    const auto [x, y] = map(corner);
    low = {std::min(low.x, x), std::min(low.y, y)};
    high = {std::max(high.x, x), std::max(high.y, y)};
  }
  return {low, high};
}

ShadedSlice describe_slice(const Image& picture, cv::Size2d size, bool may_be_outlined) {
  const Tissue tissue = find_tissue(picture);
  if (may_be_outlined && tissue.found() && lies_on_slide(picture, tissue.mask)) {
    return outlined(tissue, {size.width / picture.cols, size.height / picture.rows});
  }
  return frame_filling(picture, size,
                       tissue.found() ? Slice::Kind::kFillsFrame : Slice::Kind::kFaint);
}

}  // namespace jetmatch::serial
