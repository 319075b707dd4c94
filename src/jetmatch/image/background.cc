#include "jetmatch/image/background.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

constexpr int kRimPx = 3;
// Padding has the picture's most extreme value, give or take this share of its range.
constexpr double kPaddingTolerance = 0.005;
constexpr double kMostWithinHolder = 0.85;
constexpr double kSdPerMedianDeviation = 1.4826;

Mask rim_of(const Mask& area) {
  Mask inner;
  cv::erode(area, inner, Mask(3, 3, 255), {-1, -1}, kRimPx, cv::BORDER_CONSTANT, 0);
  return area & ~inner;
}

Background judged_on(const Image& picture, const Mask& slide) {
  const Mask rim = rim_of(slide);
  const float middle = quantile(picture, 0.5, rim);
  // Stain departs from the background in one direction, so the bulk of the picture leans that way.
  // Clipping keeps a few saturated pixels from outweighing it.
  const float low = quantile(picture, 0.005, slide);
  const float high = quantile(picture, 0.995, slide);
  const bool brighter = cv::mean(Image(cv::min(cv::max(picture, low), high)), slide)[0] < middle;
  // Tissue that reaches the rim can only pull one way.
  const float level = quantile(picture, brighter ? 0.65 : 0.35, rim);
  const float deviation = quantile(cv::abs(picture - level), 0.35, rim);
  // For normal noise, that quantile of the deviation is half a standard deviation.
  return {slide, level, 2 * deviation, brighter};
}

// Slides and tiles have straight edges and a field of view is round. A section is neither.
bool has_manufactured_outline(const std::vector<cv::Point>& outline, cv::Size size) {
  if (is_disc(outline)) return true;
  std::vector<cv::Point> corners;
  cv::approxPolyDP(outline, corners, 1.5, true);
  double straight = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const cv::Point edge = corners[(i + 1) % corners.size()] - corners[i];
    const double length = cv::norm(edge);
    const bool on_axis = std::min(std::abs(edge.x), std::abs(edge.y)) <= 1;
    if (length > (on_axis ? 0.1 : 0.3) * std::min(size.width, size.height)) straight += length;
  }
  return straight > 0.85 * cv::arcLength(corners, true);
}

// The slide that remains when `padding` is taken away, or nothing if what remains is no slide.
Mask slide_within(const Image& picture, const Mask& padding) {
  if (cv::countNonZero(padding) == 0) return {};
  std::vector<std::vector<cv::Point>> pieces;
  cv::findContours(Mask(~padding), pieces, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  if (pieces.empty()) return {};
  const auto area = [](const auto& piece) { return cv::contourArea(piece); };
  const auto& largest = *std::ranges::max_element(pieces, {}, area);
  if (area(largest) < 0.1 * picture.total() || !has_manufactured_outline(largest, picture.size())) {
    return {};
  }
  // With a section beside it, it is a label.
  if (std::ranges::any_of(pieces, [&](const auto& piece) {
        return area(piece) > 0.05 * area(largest) &&
               !has_manufactured_outline(piece, picture.size());
      })) {
    return {};
  }
  Mask slide(picture.size(), 0);
  cv::fillPoly(slide, std::vector{largest}, 255);
  // The pixels along the edge are a blend of slide and padding.
  slide = eroded(slide, 3);
  // A rectangular crop of tissue has straight edges too, but its rim is not plain.
  const Mask rim = rim_of(slide);
  const Image departure = cv::abs(picture - quantile(picture, 0.5, rim));
  const double unevenness = kSdPerMedianDeviation * quantile(departure, 0.5, rim);
  return unevenness < 0.15 * quantile(departure, 0.99, slide) ? slide : Mask();
}

// Solid shapes within `extreme` that a machine made: strips of padding, labels and scale bars.
Mask blanked_shapes(const Mask& extreme) {
  std::vector<std::vector<cv::Point>> shapes;
  cv::findContours(extreme, shapes, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  Mask blanked(extreme.size(), 0);
  for (const auto& shape : shapes) {
    const double share = cv::contourArea(shape) / static_cast<double>(extreme.total());
    if (share < 0.003 || share > 0.4 || !has_manufactured_outline(shape, extreme.size())) continue;
    Mask filled(extreme.size(), 0);
    cv::fillPoly(filled, std::vector{shape}, 255);
    if (cv::mean(extreme, filled)[0] > 0.8 * 255) blanked |= grown(filled, 2);
  }
  return blanked;
}

}  // namespace

Background find_background(const Image& picture) {
  const float low = quantile(picture, 0.005);
  const float high = quantile(picture, 0.995);
  const double tolerance = kPaddingTolerance * (high - low);
  Mask slide(picture.size(), 255);
  for (const Mask& extreme :
       {Mask(picture <= low + tolerance), Mask(picture >= high - tolerance)}) {
    const Mask within = slide_within(picture, extreme | ~slide);
    if (!within.empty()) slide = within;
    const Mask rest = slide & ~blanked_shapes(extreme);
    if (cv::countNonZero(rest) > 0.1 * picture.total()) slide = rest;
  }
  // A scanned holder is not of one value, as padding is.
  for (const Mask& holder : {Mask(picture < (low + high) / 2), Mask(picture > (low + high) / 2)}) {
    const Mask within = slide_within(picture, holder | ~slide);
    if (!within.empty() && cv::countNonZero(within) < kMostWithinHolder * cv::countNonZero(slide))
      return judged_on(picture, within);
  }
  return judged_on(picture, slide);
}

Image illumination(const Image& picture, const Mask& empty) {
  // A tilted bowl covers vignetting and a lamp off centre.
  using Terms = cv::Vec<double, 4>;
  const double unit = 2.0 / std::max(picture.cols, picture.rows);
  const auto terms = [&](int column, int row) {
    const double x = (column - picture.cols / 2.0) * unit;
    const double y = (row - picture.rows / 2.0) * unit;
    return Terms(1, x, y, x * x + y * y);
  };
  cv::Matx44d normal;
  Terms target;
  for (int row = 0; row < picture.rows; row += 2) {
    for (int column = 0; column < picture.cols; column += 2) {
      if (empty(row, column) == 0) continue;
      const Terms t = terms(column, row);
      normal += t * t.t();
      target += t * static_cast<double>(picture(row, column));
    }
  }
  // Where only the corners are empty, the surface stays flat instead of guessing.
  for (int i = 1; i < 4; ++i) normal(i, i) += 0.005 * normal(0, 0);
  const Terms weights = normal.solve(target, cv::DECOMP_SVD);
  Image surface(picture.size());
  for (int row = 0; row < picture.rows; ++row) {
    for (int column = 0; column < picture.cols; ++column) {
      surface(row, column) = static_cast<float>(weights.dot(terms(column, row)));
    }
  }
  return surface;
}

}  // namespace jetmatch
