#pragma once

#include <array>

#include "jetmatch/measure/cells/blobs.h"

namespace jetmatch {

// A view's values around the middle of a blob. They are judged by rank, so that a speck or a fibre
// that crosses them changes little.
class Profile {
 public:
  // The middle is `shift` from the centre of `pixel`, which is at least kViewMargin from any edge.
  Profile(const Image& view, cv::Point pixel, cv::Point2f shift);

  // How much brighter most of its inside is than nearly all that surrounds it.
  [[nodiscard]] float contrast() const;
  // The usual gap around it, and how far its very middle is above that.
  [[nodiscard]] float floor() const { return floor_; }
  [[nodiscard]] float height() const { return at({}) - floor_; }
  [[nodiscard]] float diameter() const;
  [[nodiscard]] float intensity() const { return intensity_; }
  // Whether it lies on the glass, or at the tissue's edge.
  [[nodiscard]] bool is_by_glass(Ground ground) const;

 private:
  static constexpr int kRays = 16;
  using Ring = std::array<float, kRays>;

  [[nodiscard]] float at(cv::Point2f offset) const;
  // `radius` is in diameters.
  [[nodiscard]] Ring ring(float radius) const;

  const float* pixel_;
  std::ptrdiff_t stride_;
  cv::Point2f shift_;
  float intensity_ = 0;
  float body_ = 0;
  float core_ = 0;
  float floor_ = 0;
  Ring near_;
  // The least along each ray.
  Ring valleys_;
};

}  // namespace jetmatch
