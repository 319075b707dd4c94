#include "jetmatch/geometry/sites.h"

#include <algorithm>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

// In steps. Outlines are sampled more finely than the narrowest gap, so that cells can end at them.
constexpr double kAlongOutline = 0.5;
// In steps: how far from the tissue the sites on glass are.
constexpr double kOutside = 2;
// One in so many of an outline's sites has a partner on the glass.
constexpr std::size_t kOutsideEvery = 4;
// Sites stray by up to this share of their spacing.
constexpr double kScatter = 0.25;

// Which squares of the image, and of a margin around it, have been marked.
class Squares {
 public:
  Squares(cv::Size2d image, double side)
      : side_(side),
        marked_(cvCeil(image.height / side) + 2 * kMargin, cvCeil(image.width / side) + 2 * kMargin,
                uchar{0}) {}

  void mark(PixelPoint p) { marked_(square_at(p)) = 1; }
  [[nodiscard]] bool is_marked(PixelPoint p) const { return marked_(square_at(p)) != 0; }

 private:
  static constexpr int kMargin = 1;

  [[nodiscard]] cv::Point square_at(PixelPoint p) const {
    return {std::clamp(cvFloor(p.x / side_) + kMargin, 0, marked_.cols - 1),
            std::clamp(cvFloor(p.y / side_) + kMargin, 0, marked_.rows - 1)};
  }

  double side_;
  cv::Mat1b marked_;
};

std::vector<PixelPoint> spaced_along(const std::vector<PixelPoint>& contour, double spacing,
                                     cv::RNG& random) {
  std::vector<PixelPoint> points;
  double ahead = 0;
  for (std::size_t i = 0; i < contour.size(); ++i) {
    const PixelPoint edge = contour[(i + 1) % contour.size()] - contour[i];
    const double edge_length = length(edge);
    while (ahead < edge_length) {
      points.push_back(contour[i] + ahead / edge_length * edge);
      ahead += spacing * random.uniform(1 - kScatter, 1 + kScatter);
    }
    ahead -= edge_length;
  }
  return points;
}

}  // namespace

Enclosure::Enclosure(const Contours& contours, cv::Size2d image, double band)
    : image_({}, image), band_(band), bands_(static_cast<std::size_t>(image.height / band) + 1) {
  const auto band_at = [&](double y) {
    return static_cast<int>(std::clamp(y, 0.0, image.height) / band);
  };
  for (const std::vector<PixelPoint>& contour : contours) {
    for (std::size_t i = 0; i < contour.size(); ++i) {
      const auto [top, bottom] =
          std::ranges::minmax(contour[i], contour[(i + 1) % contour.size()], {}, &PixelPoint::y);
      if (top.y == bottom.y) continue;
      for (int row = band_at(top.y); row <= band_at(bottom.y); ++row) {
        bands_[row].push_back({top, bottom.y, (bottom.x - top.x) / (bottom.y - top.y)});
      }
    }
  }
}

bool Enclosure::holds(PixelPoint p) const {
  if (!image_.contains({p.x, p.y})) return false;
  bool inside = false;
  for (const auto& [top, bottom, slope] : bands_[static_cast<int>(p.y / band_)]) {
    inside ^= (top.y <= p.y) & (p.y < bottom) & (p.x < top.x + (p.y - top.y) * slope);
  }
  return inside;
}

std::vector<Site> sites_on(const Contours& tissue, const Enclosure& enclosure,
                           const std::function<PixelPoint(PixelPoint)>& map, cv::Size2d image,
                           double step, double inset) {
  cv::RNG random(1);
  std::vector<Site> sites;
  Squares covered_on_plane(image, step);
  const auto add = [&](PixelPoint p, Site::Kind kind) {
    sites.push_back({{map(p), p}, kind});
    covered_on_plane.mark(sites.back().marker.plane);
  };

  Squares on_outline(image, step);
  std::vector<PixelPoint> outside;
  for (const std::vector<PixelPoint>& contour : tissue) {
    const std::vector<PixelPoint> points = spaced_along(contour, kAlongOutline * step, random);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const PixelPoint before = points[(i + points.size() - 1) % points.size()];
      const PixelPoint after = points[(i + 1) % points.size()];
      if (before == after) continue;
      PixelPoint inward =
          (1 / length(after - before)) * PixelPoint{before.y - after.y, after.x - before.x};
      // Smoothed, so that markers do not chase the stairs of an outline traced from pixels.
      const PixelPoint p = 0.5 * points[i] + 0.25 * (before + after);
      const bool holds_ahead = enclosure.holds(p + inset * inward);
      if (holds_ahead == enclosure.holds(p - inset * inward)) continue;
      if (!holds_ahead) inward = -1 * inward;
      add(p + inset * inward, Site::Kind::kOnOutline);
      on_outline.mark(p);
      if (i % kOutsideEvery == 0) outside.push_back(p - kOutside * step * inward);
    }
  }

  const cv::Rect2d bounds = bounds_of(tissue) & cv::Rect2d({}, image);
  for (int row = cvFloor(bounds.y / step); row * step < bounds.br().y; ++row) {
    for (int column = cvFloor(bounds.x / step); column * step < bounds.br().x; ++column) {
      const PixelPoint p = step * PixelPoint{column + 0.5 + random.uniform(-kScatter, kScatter),
                                             row + 0.5 + random.uniform(-kScatter, kScatter)};
      if (!on_outline.is_marked(p) && enclosure.holds(p)) add(p, Site::Kind::kInside);
    }
  }

  // The glass in a gap that closes has nowhere to go, so it cannot follow the map.
  for (const PixelPoint p : outside) {
    if (!cv::Rect2d({}, image).contains({p.x, p.y}) || enclosure.holds(p)) continue;
    const Marker marker{map(p), p};
    if (!covered_on_plane.is_marked(marker.plane)) sites.push_back({marker, Site::Kind::kOutside});
  }
  return sites;
}

}  // namespace jetmatch
