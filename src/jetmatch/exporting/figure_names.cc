#include "jetmatch/exporting/figure_names.h"

#include <algorithm>
#include <numbers>
#include <opencv2/imgproc.hpp>

#include "jetmatch/image/enclosure.h"

namespace jetmatch {
namespace {

// These are in millimetres, for 7 pt Arial.
constexpr double kCapitalWidth = 1.75;
constexpr double kLetterWidth = 1.3;
constexpr double kLineHeight = 2.8;
constexpr double kBelowMiddle = 0.9;
constexpr double kPadding = 0.6;
// An area is drawn in this many pixels a side to find its widest place.
constexpr int kMaskSide = 96;
// A name fits if that place holds a circle of this share of its width.
constexpr double kLeastRoom = 0.7;
// A name that is moved tries so many directions, at each of so many distances.
constexpr int kDirections = 12;
constexpr int kDistances = 8;

struct WidestPlace {
  PixelPoint centre;
  double diameter = 0;
};

WidestPlace widest_place(std::span<const Polygon> pieces, const Affine2& to_mm) {
  WidestPlace best;
  for (const Polygon& piece : pieces) {
    const Contours shape = transformed(piece, to_mm);
    const cv::Rect2d box = bounds_of(shape);
    if (std::min(box.width, box.height) <= best.diameter) continue;
    const double scale = (kMaskSide - 2) / std::max(box.width, box.height);
    const Affine2 to_mask = Affine2::translation({1, 1}) * Affine2::scaling(scale, scale) *
                            Affine2::translation({-box.x, -box.y});
    Image depths;
    cv::distanceTransform(enclosed(shape, to_mask, {kMaskSide, kMaskSide}), depths, cv::DIST_L2,
                          cv::DIST_MASK_5);
    double depth = 0;
    cv::Point at;
    cv::minMaxLoc(depths, nullptr, &depth, nullptr, &at);
    if (2 * depth / scale > best.diameter)
      best = {to_mask.inverse()({at.x + 0.5, at.y + 0.5}), 2 * depth / scale};
  }
  if (best.diameter == 0) best.centre = to_mm(pieces[0][0][0]);
  return best;
}

}  // namespace

double width_of_text(std::string_view text) {
  double width = 0;
  for (const char c : text) width += c >= 'A' && c <= 'Z' ? kCapitalWidth : kLetterWidth;
  return width;
}

void draw_names(SvgFigure& figure, std::span<const NamedArea> areas, const Affine2& to_mm,
                const cv::Rect2d& frame, bool all, Rgb ink, Rgb ground) {
  std::vector<cv::Rect2d> taken;
  for (const NamedArea& area : areas) {
    const WidestPlace place = widest_place(area.pieces, to_mm);
    const double width = width_of_text(area.name) + kPadding;
    const auto box_at = [&](PixelPoint p) {
      return cv::Rect2d(p.x - width / 2, p.y - kLineHeight / 2, width, kLineHeight);
    };
    const auto is_free = [&](PixelPoint p) {
      const cv::Rect2d box = box_at(p);
      return frame.contains(box.tl()) && frame.contains(box.br()) &&
             std::ranges::all_of(taken, [&](const cv::Rect2d& t) { return (t & box).empty(); });
    };
    // A name would hide an area that is much smaller than itself.
    const bool fits = place.diameter >= (all ? kLineHeight : kLeastRoom * width);
    PixelPoint at = place.centre;
    if (!fits || !is_free(at)) {
      if (!all) continue;
      for (int i = 0; i < kDirections * kDistances; ++i) {
        const int distance = 1 + i / kDirections;
        const auto [x, y] = Affine2::rotation(2 * std::numbers::pi * i / kDirections)({0, -1});
        at = place.centre + PixelPoint{x * (width / 2 + distance * kLineHeight),
                                       y * (0.5 + distance) * kLineHeight};
        if (is_free(at)) break;
      }
    }
    taken.push_back(box_at(at));
    figure.begin_group(area.name);
    if (at != place.centre) {
      const PixelPoint back = place.centre - at;
      const double to_edge =
          std::min(width / 2 / std::abs(back.x), kLineHeight / 2 / std::abs(back.y));
      figure.line(at + to_edge * back, place.centre, {.stroke = ink});
    }
    figure.box(taken.back(), {.fill = ground, .fill_opacity = 0.6});
    figure.text(at + PixelPoint{0, kBelowMiddle}, area.name,
                {.anchor = Lettering::Anchor::kMiddle, .rgb = ink});
    figure.end_group();
  }
}

}  // namespace jetmatch
