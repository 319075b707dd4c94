#pragma once

#include <functional>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "jetmatch/geometry/mapping.h"

namespace jetmatch {

// A section on a slide, in pixels of 25 µm, with the map that puts it back together.
class TornSection {
 public:
  static constexpr double kWidth = 520;
  static constexpr double kHeight = 400;
  static constexpr double kTolerance = 0.48;
  static constexpr double kStep = 4;

  enum class Harm { kBent, kHoled, kCropped, kParted, kFlap, kSlid, kAdrift, kTurnedRound };

  // Torn edges overlap by `overlap` pixels once they are put back.
  TornSection(Harm harm, int seed, double overlap = 0) : harm_(harm), overlap_(overlap) {
    cv::RNG random(seed);
    for (const double wavelength : {300, 200, 120, 80, 50, 30}) {
      const auto direction = [&] { return Affine2::rotation(random.uniform(0., 7.))({1, 0}); };
      // Each strains the tissue by up to 6%.
      waves_.push_back({(2 * CV_PI / wavelength) * direction(), 0.01 * wavelength * direction(),
                        random.uniform(0., 7.)});
    }
    tear_phase_ = random.uniform(0., 7.);
    const auto turned = [](PixelPoint about, double degrees) {
      return Affine2::translation(about) * Affine2::rotation(to_radians(degrees)) *
             Affine2::translation(-1 * about);
    };
    if (harm == Harm::kParted) {
      const double degrees = random.uniform(0., 6.);
      loosened_ = Affine2::translation({random.uniform(6., 40.), random.uniform(-8., 8.)}) *
                  turned({kTearX, 350}, degrees);
    } else if (harm == Harm::kFlap) {
      loosened_ = Affine2::translation({6, 0}) * turned({kFlapX, 305}, random.uniform(10., 40.));
    } else if (harm == Harm::kSlid) {
      loosened_ = Affine2::translation({random.uniform(16., 80.), random.uniform(-40., 40.)});
    } else if (harm == Harm::kAdrift) {
      // Drawn first, since compilers differ in the order of a product's operands.
      const double degrees = random.uniform(-40., 40.);
      loosened_ = Affine2::translation({80, random.uniform(-30., 30.)}) *
                  turned({kFlapX + 30, 200}, degrees);
    } else if (harm == Harm::kCropped) {
      loosened_ = turned({kWidth / 2, kHeight / 2}, random.uniform(-4., 4.));
    } else if (harm == Harm::kTurnedRound) {
      loosened_ = Affine2::translation({20, 0}) * turned({kFlapX + 40, 200}, 180);
    }
    trace();
  }

  [[nodiscard]] static cv::Size2d size() { return {kWidth, kHeight}; }
  [[nodiscard]] const Contours& tissue() const { return tissue_; }

  // On glass it follows the nearest tissue.
  PixelPoint operator()(PixelPoint p) const {
    const cv::Point at(std::clamp(cvFloor(p.x), 0, nearer_loose_.cols - 1),
                       std::clamp(cvFloor(p.y), 0, nearer_loose_.rows - 1));
    if (nearer_loose_(at) != 0) p = put_back_(p) - PixelPoint{overlap_, 0};
    PixelPoint bent = p;
    for (const Wave& wave : waves_) {
      bent = bent + std::sin(dot(wave.frequency, p) + wave.phase) * wave.shift;
    }
    return bent;
  }

  // Random points that lie between `nearest` and `farthest` pixels from the tissue; 0 is on it.
  [[nodiscard]] std::vector<PixelPoint> points(int count, double nearest = 0,
                                               double farthest = 0) const {
    cv::RNG random(7);
    std::vector<PixelPoint> found;
    while (std::ssize(found) < count) {
      const PixelPoint p{random.uniform(0., kWidth), random.uniform(0., kHeight)};
      const double away = distance_(cvFloor(p.y), cvFloor(p.x));
      if (away >= nearest && away <= farthest) found.push_back(p);
    }
    return found;
  }

 private:
  struct Wave {
    PixelPoint frequency;
    PixelPoint shift;
    double phase;
  };
  static constexpr double kTearX = 220;
  static constexpr double kFlapX = 340;

  [[nodiscard]] bool is_tissue(PixelPoint p) const {
    if (harm_ == Harm::kCropped) return true;
    if (harm_ == Harm::kHoled && length(p - PixelPoint{150, 180}) < 40) return false;
    return length({(p.x - kTearX) / 195, (p.y - 200) / 140}) < 1;
  }

  [[nodiscard]] bool is_loose(PixelPoint p) const {
    if (harm_ == Harm::kCropped) return true;
    const double wiggle = 4 * std::sin(p.y / 25 + tear_phase_) + std::sin(p.y / 6);
    const bool halved = harm_ == Harm::kParted || harm_ == Harm::kSlid;
    return loosened_ != Affine2() && p.x > (halved ? kTearX : kFlapX) + wiggle;
  }

  // Outlines run along the pixels' edges, as those of a mask do.
  void trace() {
    put_back_ = loosened_.inverse();
    const cv::Size pixels = size();
    cv::Mat1b off_fixed(pixels);
    cv::Mat1b off_loose(pixels);
    for (int y = 0; y < pixels.height; ++y) {
      for (int x = 0; x < pixels.width; ++x) {
        const PixelPoint p{x + 0.5, y + 0.5};
        off_fixed(y, x) = is_tissue(p) && !is_loose(p) ? 0 : 255;
        off_loose(y, x) = is_tissue(put_back_(p)) && is_loose(put_back_(p)) ? 0 : 255;
      }
    }
    cv::Mat1f to_fixed;
    cv::Mat1f to_loose;
    cv::distanceTransform(off_fixed, to_fixed, cv::DIST_L2, cv::DIST_MASK_3);
    cv::distanceTransform(off_loose, to_loose, cv::DIST_L2, cv::DIST_MASK_3);
    nearer_loose_ = to_loose < to_fixed;
    distance_ = cv::min(cv::Mat(to_fixed), cv::Mat(to_loose));

    cv::Mat1b corners;
    cv::copyMakeBorder(distance_ == 0, corners, 0, 1, 0, 1, cv::BORDER_CONSTANT, 0);
    cv::dilate(corners, corners, cv::Mat1b::ones(2, 2));
    std::vector<std::vector<cv::Point>> outlines;
    cv::findContours(corners, outlines, cv::RETR_LIST, cv::CHAIN_APPROX_SIMPLE);
    for (const auto& outline : outlines) {
      tissue_.emplace_back();
      for (const cv::Point p : outline) tissue_.back().push_back({1.0 * p.x, 1.0 * p.y});
    }
  }

  Harm harm_;
  double overlap_;
  std::vector<Wave> waves_;
  double tear_phase_;
  Affine2 loosened_;
  Affine2 put_back_;
  cv::Mat1b nearer_loose_;
  cv::Mat1f distance_;
  Contours tissue_;
};

}  // namespace jetmatch
