#include "jetmatch/image/resample.h"

#include <opencv2/imgproc.hpp>
#include <optional>
#include <vector>

namespace jetmatch {

Image resampled(const Image& image, const Affine2& to_image, const Mapping& mapping,
                const Affine2& to_target, cv::Size size, float outside) {
  const auto drawn = [&](const auto& source_of) {
    cv::Mat2f sources(size);
    for (int row = 0; row < size.height; ++row) {
      for (int column = 0; column < size.width; ++column) {
        const PixelPoint p = source_of(to_target({column + 0.5, row + 0.5}));
        sources(row, column) = cv::Vec2d(p.x - 0.5, p.y - 0.5);
      }
    }
    Image result;
    cv::remap(image, result, sources, {}, cv::INTER_LINEAR, cv::BORDER_CONSTANT, outside);
    return result;
  };
  const Piece& whole = mapping.pieces[0];
  if (mapping.pieces.size() > 1 || !whole.mesh.markers().empty()) {
    return drawn([&](PixelPoint q) {
      const std::optional<PixelPoint> p = mapping.inverse(q);
      return p ? to_image(*p) : PixelPoint{-1, -1};
    });
  }
  const Affine2 back = to_image * whole.affine.inverse();
  if (whole.bend.shifts.empty()) return warped(image, back * to_target, size, outside);
  return drawn([&](PixelPoint q) { return back(whole.bend(q)); });
}

Mask filled(const Contours& contours, const Affine2& to_mask, cv::Size size) {
  constexpr int kFractionBits = 4;
  std::vector<std::vector<cv::Point>> outlines;
  for (const auto& outline : contours) {
    if (outline.empty()) continue;
    outlines.emplace_back();
    for (const PixelPoint point : outline) {
      const PixelPoint p = (1 << kFractionBits) * (to_mask(point) - PixelPoint{0.5, 0.5});
      outlines.back().emplace_back(cvRound(p.x), cvRound(p.y));
    }
  }
  Mask mask(size, 0);
  cv::fillPoly(mask, outlines, 255, cv::LINE_8, kFractionBits);
  cv::polylines(mask, outlines, true, 255, 1, cv::LINE_8, kFractionBits);
  return mask;
}

}  // namespace jetmatch
