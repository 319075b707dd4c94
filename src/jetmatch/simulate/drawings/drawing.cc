#include "jetmatch/simulate/drawings/drawing.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <set>

namespace jetmatch {
namespace {

// Of the side. It leaves room to shift a drawing by a tenth of the side.
constexpr double kFramedExtent = 0.8;
// Samples along each side of a pixel, for pictures up to kFineSidePx; larger ones get fewer.
constexpr int kSupersampling = 4;
constexpr int kFineSidePx = 1024;

// Inks the samples of `canvas` that lie beside the segment, or round its start if `joined`.
void ink_segment(cv::Mat1b& canvas, PixelPoint from, PixelPoint to, double radius, bool joined) {
  const PixelPoint along = to - from;
  const double squared_length = dot(along, along);
  if (squared_length == 0) return;
  const auto range = [&](double a, double b, int count) {
    return cv::Range(std::max(0, cvFloor(std::min(a, b) - radius)),
                     std::min(count, cvCeil(std::max(a, b) + radius)));
  };
  const cv::Range rows = range(from.y, to.y, canvas.rows);
  const cv::Range columns = range(from.x, to.x, canvas.cols);
  for (int y = rows.start; y < rows.end; ++y) {
    for (int x = columns.start; x < columns.end; ++x) {
      const PixelPoint p = PixelPoint{x + 0.5, y + 0.5} - from;
      const double t = dot(p, along) / squared_length;
      const PixelPoint across = p - t * along;
      if ((t >= 0 && t <= 1 && dot(across, across) <= radius * radius) ||
          (joined && dot(p, p) <= radius * radius)) {
        canvas(y, x) = 0;
      }
    }
  }
}

}  // namespace

double contour_length(std::span<const PixelPoint> points) {
  double sum = 0;
  for (std::size_t i = 1; i < points.size(); ++i) sum += length(points[i] - points[i - 1]);
  return sum;
}

double contour_length(const Stroke& stroke) { return contour_length(std::span(stroke.points)); }

double contour_length(const Drawing& drawing) {
  double sum = 0;
  for (const Stroke& stroke : drawing) sum += contour_length(stroke);
  return sum;
}

int count_parts(const Drawing& drawing) {
  std::set<int> parts;
  for (const Stroke& stroke : drawing) parts.insert(stroke.part);
  return static_cast<int>(parts.size());
}

cv::Rect2d bounds(const Drawing& drawing) {
  PixelPoint low{HUGE_VAL, HUGE_VAL};
  PixelPoint high = -1 * low;
  for (const Stroke& stroke : drawing) {
    for (const PixelPoint p : stroke.points) {
      low = {std::min(low.x, p.x), std::min(low.y, p.y)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y)};
    }
  }
  return {low.x, low.y, high.x - low.x, high.y - low.y};
}

Drawing framed(Drawing drawing) {
  const cv::Rect2d box = bounds(drawing);
  const PixelPoint centre{box.x + box.width / 2, box.y + box.height / 2};
  const double scale = kFramedExtent / std::max(box.width, box.height);
  for (Stroke& stroke : drawing) {
    for (PixelPoint& p : stroke.points) p = scale * (p - centre) + PixelPoint{0.5, 0.5};
  }
  return drawing;
}

cv::Mat1b render(const Drawing& drawing, int side_px, double line_width_px) {
  const int factor = std::clamp(kSupersampling * kFineSidePx / side_px, 1, kSupersampling);
  const int side = factor * side_px;
  const double radius = factor * line_width_px / 2;
  cv::Mat1b canvas(side, side, 255);
  for (const Stroke& stroke : drawing) {
    const double total = side * contour_length(stroke);
    const bool closed = stroke.points.front() == stroke.points.back();
    double done = 0;
    for (std::size_t i = 1; i < stroke.points.size(); ++i) {
      const PixelPoint from = side * stroke.points[i - 1];
      const PixelPoint to = side * stroke.points[i];
      // A round join close to an end would reach past it.
      ink_segment(canvas, from, to, radius, closed || std::min(done, total - done) >= radius);
      done += length(to - from);
    }
  }
  cv::resize(canvas, canvas, {side_px, side_px}, 0, 0, cv::INTER_AREA);
  return canvas;
}

}  // namespace jetmatch
