#include "jetmatch/image/mask.h"

#include <opencv2/imgproc.hpp>

#include <numbers>

namespace jetmatch {
namespace {

// No section fills this much of the rectangle or the circle around it.
constexpr double kRegularFill = 0.94;

Mask morphed(const Mask& mask, cv::MorphTypes operation, double radius_px) {
  const int side = 2 * cvRound(radius_px) + 1;
  Mask result;
  cv::morphologyEx(mask, result, operation,
                   cv::getStructuringElement(cv::MORPH_ELLIPSE, {side, side}));
  return result;
}

}  // namespace

Mask grown(const Mask& mask, double radius_px) {
  return morphed(mask, cv::MORPH_DILATE, radius_px);
}

Mask eroded(const Mask& mask, double radius_px) {
  return morphed(mask, cv::MORPH_ERODE, radius_px);
}

Mask closed(const Mask& mask, double radius_px) {
  // Without a margin, tissue near the picture's edge would be joined to that edge.
  const int margin = cvRound(radius_px) + 1;
  Mask framed;
  cv::copyMakeBorder(mask, framed, margin, margin, margin, margin, cv::BORDER_CONSTANT, 0);
  return morphed(framed, cv::MORPH_CLOSE, radius_px)({margin, margin, mask.cols, mask.rows})
      .clone();
}

Mask opened(const Mask& mask, double radius_px) { return morphed(mask, cv::MORPH_OPEN, radius_px); }

Image distance_from(const Mask& mask) {
  Image distance;
  cv::distanceTransform(~mask, distance, cv::DIST_L2, cv::DIST_MASK_3);
  return distance;
}

Image share_of(const Mask& mask) {
  Image share;
  mask.convertTo(share, CV_32F, 1.0 / 255);
  return share;
}

Mask without_holes(const Mask& mask) {
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  Mask filled = mask.clone();
  cv::drawContours(filled, contours, -1, 255, cv::FILLED);
  return filled;
}

bool is_rectangle(const std::vector<cv::Point>& outline) {
  return cv::contourArea(outline) > kRegularFill * cv::minAreaRect(outline).size.area();
}

bool is_disc(const std::vector<cv::Point>& outline) {
  const auto fills = [area = cv::contourArea(outline)](double radius) {
    return area > kRegularFill * std::numbers::pi * radius * radius;
  };
  // The circle is slow to find, and no narrower than the box.
  const cv::Rect box = cv::boundingRect(outline);
  if (!fills((std::max(box.width, box.height) - 1) / 2.0)) return false;
  cv::Point2f centre;
  float radius = 0;
  cv::minEnclosingCircle(outline, centre, radius);
  return fills(radius);
}

Mask hull_of(const Mask& mask) {
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(mask, contours, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  if (contours.empty()) return mask;
  std::vector<cv::Point> points;
  for (const auto& contour : contours) points.insert(points.end(), contour.begin(), contour.end());
  std::vector<cv::Point> corners;
  cv::convexHull(points, corners);
  Mask hull(mask.size(), 0);
  cv::fillConvexPoly(hull, corners, 255);
  return hull;
}

std::vector<std::vector<PixelPoint>> outlines_of(const Mask& mask) {
  // Contours run through pixel centres. Those of this mask are the corners of the given pixels.
  Mask corners;
  cv::copyMakeBorder(mask, corners, 0, 1, 0, 1, cv::BORDER_CONSTANT, 0);
  cv::dilate(corners, corners, Mask(2, 2, 255), {1, 1});
  std::vector<std::vector<cv::Point>> contours;
  cv::findContours(corners, contours, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
  std::vector<std::vector<PixelPoint>> outlines;
  for (std::vector<cv::Point>& contour : contours) {
    cv::approxPolyDP(std::vector(contour), contour, 0.75, true);
    if (contour.size() < 3) continue;
    auto& outline = outlines.emplace_back();
    for (const cv::Point& p : contour) outline.push_back({1.0 * p.x, 1.0 * p.y});
  }
  return outlines;
}

}  // namespace jetmatch
