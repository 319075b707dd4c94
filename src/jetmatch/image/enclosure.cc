#include "jetmatch/image/enclosure.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// Of the mask on which shapes that overlap are joined: finer than an atlas's labels.
constexpr double kUnionSide = 2048;

cv::Rect2d box_around(std::span<const PixelPoint> outline) {
  if (outline.empty()) return {};
  const auto [left, right] = std::ranges::minmax(outline, {}, &PixelPoint::x);
  const auto [top, bottom] = std::ranges::minmax(outline, {}, &PixelPoint::y);
  return {left.x, top.y, right.x - left.x, bottom.y - top.y};
}

// The first of `count` pixels whose centre lies beyond `position`.
int first_beyond(double position, int count) {
  return cvRound(std::fmin(std::fmax(position, 0), count));
}

// An empty mask of an image of `size`, and the map onto it.
std::pair<Mask, Affine2> canvas_for(cv::Size size) {
  const double scale = kUnionSide / std::max(size.width, size.height);
  const Mask canvas(cvCeil(size.height * scale), cvCeil(size.width * scale), std::uint8_t{0});
  return {canvas,
          Affine2::scaling(1.0 * canvas.cols / size.width, 1.0 * canvas.rows / size.height)};
}

Contours united_on_mask(std::span<const Contours> shapes, cv::Size size) {
  auto [all, to_mask] = canvas_for(size);
  for (const Contours& shape : shapes) all |= enclosed(shape, to_mask, all.size());
  return transformed(outlines_of(all), to_mask.inverse());
}

}  // namespace

Mask enclosed(const Contours& contours, const Affine2& to_mask, cv::Size size) {
  std::vector<std::vector<int>> crossings(size.height);
  for (const auto& outline : contours) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      PixelPoint a = to_mask(outline[i]);
      PixelPoint b = to_mask(outline[(i + 1) % outline.size()]);
      if (a.y > b.y) std::swap(a, b);
      const int end = first_beyond(b.y, size.height);
      for (int y = first_beyond(a.y, size.height); y < end; ++y) {
        crossings[y].push_back(
            first_beyond(std::lerp(a.x, b.x, (y + 0.5 - a.y) / (b.y - a.y)), size.width));
      }
    }
  }
  Mask mask(size, 0);
  for (int y = 0; y < size.height; ++y) {
    std::vector<int>& row = crossings[y];
    std::ranges::sort(row);
    for (std::size_t i = 1; i < row.size(); i += 2)
      std::fill(mask[y] + row[i - 1], mask[y] + row[i], 255);
  }
  return mask;
}

Contours united(std::span<const Contours> shapes, cv::Size size) {
  Contours all;
  std::vector<cv::Rect2d> taken;
  for (const Contours& shape : shapes) {
    cv::Rect2d own;
    for (const auto& outline : shape) {
      const cv::Rect2d box = box_around(outline) & cv::Rect2d({}, size);
      if (box.empty()) continue;
      own |= box;
      all.push_back(outline);
    }
    if (std::ranges::any_of(taken, [&](const cv::Rect2d& box) { return !(box & own).empty(); }))
      return united_on_mask(shapes, size);
    taken.push_back(own);
  }
  return all;
}

Contours painted(const Contours& shape, const BrushStroke& stroke, bool add, cv::Size size) {
  if (!add && shape.empty()) return {};
  auto [brushed, to_mask] = canvas_for(size);
  const auto within_reach = [](double value) {
    return cvFloor(std::clamp(value, -2 * kUnionSide, 2 * kUnionSide));
  };
  std::vector<cv::Point> path;
  for (const PixelPoint p : stroke.points)
    path.emplace_back(within_reach(to_mask(p).x), within_reach(to_mask(p).y));
  const int thickness = std::max(2, within_reach(2 * stroke.radius * to_mask.a11));
  for (std::size_t i = 0; i < path.size(); ++i)
    cv::line(brushed, path[i == 0 ? 0 : i - 1], path[i], 255, thickness);
  const Mask before = enclosed(shape, to_mask, brushed.size());
  const Mask after = add ? Mask(before | brushed) : Mask(before & ~brushed);
  if (cv::countNonZero(after != before) == 0) return shape;
  return transformed(outlines_of(after), to_mask.inverse());
}

}  // namespace jetmatch
