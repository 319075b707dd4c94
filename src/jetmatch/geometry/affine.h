#pragma once

#include "jetmatch/geometry/point.h"

#include <opencv2/core/types.hpp>

namespace jetmatch {

// x' = a11 x + a12 y + tx, y' = a21 x + a22 y + ty.
struct Affine2 {
  double a11 = 1, a12 = 0, tx = 0;
  double a21 = 0, a22 = 1, ty = 0;

  static constexpr Affine2 translation(PixelPoint by) { return {1, 0, by.x, 0, 1, by.y}; }
  static constexpr Affine2 scaling(double x, double y) { return {x, 0, 0, 0, y, 0}; }
  // Clockwise on the screen, about (0, 0).
  static Affine2 rotation(double radians) {
    const double c = std::cos(radians);
    const double s = std::sin(radians);
    return {c, -s, 0, s, c, 0};
  }

  // Maps a displacement, which the translation does not affect.
  [[nodiscard]] constexpr PixelPoint linear(PixelPoint p) const {
    return {a11 * p.x + a12 * p.y, a21 * p.x + a22 * p.y};
  }
  constexpr PixelPoint operator()(PixelPoint p) const { return linear(p) + PixelPoint{tx, ty}; }

  [[nodiscard]] constexpr double determinant() const { return a11 * a22 - a12 * a21; }
  [[nodiscard]] constexpr Affine2 inverse() const {
    const double d = determinant();
    const Affine2 back{a22 / d, -a12 / d, 0, -a21 / d, a11 / d, 0};
    return back * translation({-tx, -ty});
  }

  friend bool operator==(const Affine2&, const Affine2&) = default;

  // (a * b)(p) is a(b(p)).
  friend constexpr Affine2 operator*(const Affine2& a, const Affine2& b) {
    const PixelPoint x = a.linear({b.a11, b.a21});
    const PixelPoint y = a.linear({b.a12, b.a22});
    const PixelPoint t = a({b.tx, b.ty});
    return {x.x, y.x, t.x, x.y, y.y, t.y};
  }
};

// The box around `box` once it is mapped.
[[nodiscard]] inline cv::Rect2d mapped_box(const cv::Rect2d& box, const Affine2& map) {
  const PixelPoint centre = map({box.x + box.width / 2, box.y + box.height / 2});
  const double width = std::abs(map.a11) * box.width + std::abs(map.a12) * box.height;
  const double height = std::abs(map.a21) * box.width + std::abs(map.a22) * box.height;
  return {centre.x - width / 2, centre.y - height / 2, width, height};
}

}  // namespace jetmatch
