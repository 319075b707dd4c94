#include "jetmatch/measure/dye_ridges.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// Fine enough to part shanks, and coarse enough to take the grain out of dye.
constexpr double kWorkingUm = 20;
constexpr double kBlurUm = 35;
// What is wider than this is background: a region, a cloud of axons or an injection.
constexpr double kWidestUm = 600;
// The edges of tissue glow, and take up any dye.
constexpr double kRimUm = 100;
// Dye adds at least this multiple of the tissue's level, which is at least so many times the noise.
constexpr double kLeastContrast = 0.6;
constexpr double kLeastNoises = 5;
// The top of a blob stands on a raised background, and adds less than this multiple of the rise.
constexpr double kLeastOverRaised = 1.5;
// Stands in for the tissue's level, as a share of the brightest, if that was subtracted away.
constexpr double kLeastLevel = 0.01;
// From a Gaussian's standard deviation to where it is half as high.
constexpr double kHalfWidthInSigmas = 1.177;

struct Reduced {
  Image values;
  Affine2 to_image;
  double pixel_um = 0;
};

Reduced reduced(const Pyramid& pixels, const SectionMap& map) {
  const int level = std::max(0, cvFloor(std::log2(kWorkingUm / map.pixel_um())));
  const int step = 1 << level;
  const cv::Rect box = map.extent();
  const cv::Rect area = cv::Rect(cv::Point(box.x / step, box.y / step),
                                 cv::Point(box.br().x / step, box.br().y / step)) &
                        cv::Rect({}, pixels.size(level));
  const double share = std::min(1.0, step * map.pixel_um() / kWorkingUm);
  const Image values =
      shrunk_to(pixels.read(area, level), cvCeil(share * std::max(area.width, area.height)));
  const Affine2 to_image =
      Affine2::scaling(step, step) * Affine2::translation({1.0 * area.x, 1.0 * area.y}) *
      Affine2::scaling(1.0 * area.width / values.cols, 1.0 * area.height / values.rows);
  return {values, to_image, map.pixel_um() * std::sqrt(to_image.determinant())};
}

struct Crest {
  PixelPoint offset;
  double curvature = 0;
};

// The top across the direction of sharpest fall, if it lies within this pixel (Steger 1998).
std::optional<Crest> crest_at(const Image& image, int x, int y, double height) {
  const auto at = [&](int dx, int dy) -> double { return image(y + dy, x + dx); };
  const double xx = at(1, 0) + at(-1, 0) - 2 * at(0, 0);
  const double yy = at(0, 1) + at(0, -1) - 2 * at(0, 0);
  const double xy = (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / 4;
  const double curvature = std::hypot((xx - yy) / 2, xy) - (xx + yy) / 2;
  const double angle = std::atan2(-2 * xy, yy - xx) / 2;
  const PixelPoint across{std::cos(angle), std::sin(angle)};
  const PixelPoint gradient{(at(1, 0) - at(-1, 0)) / 2, (at(0, 1) - at(0, -1)) / 2};
  const double slope = dot(across, gradient);
  // A little over half, so that a crest between two pixels is not lost to both.
  constexpr double kWithin = 0.6;
  if (!(std::abs(slope) < kWithin * curvature)) return std::nullopt;
  // All the flank of a round spot is a top in some direction, so keep to a deviation of its middle.
  if (dot(gradient, gradient) > height * curvature) return std::nullopt;
  return Crest{slope / curvature * across, curvature};
}

}  // namespace

std::vector<TrackPoint> dye_ridges(const Pyramid& pixels, const SectionMap& map) {
  const auto [values, to_image, pixel_um] = reduced(pixels, map);
  cv::Mat1i zones(values.size(), kNoZone);
  map.paint(zones, to_image);
  // A probe leaves a hole, with dye around it.
  const Mask tissue = closed(zones != kNoZone, kRimUm / pixel_um);
  const Mask inner = eroded(tissue, kRimUm / pixel_um);

  const double blur_px = kBlurUm / pixel_um;
  const Image smooth = blurred(values, blur_px);
  const int widest = cvRound(kWidestUm / pixel_um / 2) * 2 + 1;
  // Glass must not pull the background down.
  double brightest = 0;
  cv::minMaxLoc(smooth, nullptr, &brightest, nullptr, nullptr, inner);
  Image background = smooth.clone();
  background.setTo(brightest, ~inner);
  cv::morphologyEx(background, background, cv::MORPH_OPEN,
                   cv::getStructuringElement(cv::MORPH_ELLIPSE, {widest, widest}));
  const Image excess = smooth - background;

  const double usual = quantile(smooth, 0.5, inner);
  const double glass = quantile(smooth, 0.5, ~tissue);
  const double noise = quantile(excess, 0.5, inner);
  const double level =
      std::max({std::abs(usual - glass), kLeastNoises * noise, kLeastLevel * (brightest - usual)});

  std::vector<TrackPoint> points;
  for (int y = 1; level > 0 && y + 1 < values.rows; ++y) {
    for (int x = 1; x + 1 < values.cols; ++x) {
      const double raised = std::max(0.0, background(y, x) - usual);
      if (inner(y, x) == 0 || excess(y, x) < kLeastContrast * level + kLeastOverRaised * raised)
        continue;
      const std::optional<Crest> crest = crest_at(smooth, x, y, excess(y, x));
      if (!crest) continue;
      const PixelPoint pixel = to_image(PixelPoint{x + 0.5, y + 0.5} + crest->offset);
      points.push_back({.point = map.atlas_point(pixel),
                        .pixel = pixel,
                        .contrast = excess(y, x) / level,
                        .spread_um = kHalfWidthInSigmas * pixel_um *
                                     std::sqrt(excess(y, x) / crest->curvature)});
    }
  }
  return points;
}

}  // namespace jetmatch
