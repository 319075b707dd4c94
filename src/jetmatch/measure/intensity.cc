#include "jetmatch/measure/intensity.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/measure/patches.h"

namespace jetmatch {
namespace {

// The background is judged on every third pixel of so many patches of this side.
constexpr std::size_t kPatches = 96;
constexpr int kPatchSide = 128;
constexpr int kStride = 3;
// So much of a normal distribution lies more than one deviation below its middle.
constexpr double kBelowOneDeviation = 0.159;

}  // namespace

Intensity& Intensity::operator+=(const Intensity& more) {
  return *this = {pixels + more.pixels, sum + more.sum, saturated + more.saturated,
                  excess + more.excess, signal + more.signal};
}

TissueBackground background_of(const Pyramid& pixels, const SectionMap& map, bool darker) {
  std::vector<double> values;
  for (const cv::Rect& box :
       patches_of(map.extent() & cv::Rect({}, pixels.size()), kPatchSide, kPatches)) {
    cv::Mat1i zones(box.size() / kStride, kNoZone);
    map.paint(zones, Affine2::translation({1.0 * box.x, 1.0 * box.y}) *
                         Affine2::scaling(kStride, kStride));
    if (zones.empty() || cv::countNonZero(zones) == 0) continue;
    const Image patch = pixels.read(box);
    for (int y = 0; y < zones.rows; ++y) {
      for (int x = 0; x < zones.cols; ++x) {
        const float value = patch(kStride * y + kStride / 2, kStride * x + kStride / 2);
        if (zones(y, x) != kNoZone && std::isfinite(value)) values.push_back(value);
      }
    }
  }
  std::ranges::sort(values);
  const double level = median_of(values);
  const double spread =
      std::abs(level - quantile_of(values, darker ? 1 - kBelowOneDeviation : kBelowOneDeviation));
  // Noise that is less than a step between whole numbers still reaches the next.
  const bool whole = std::ranges::all_of(values, [](double v) { return v == std::floor(v); });
  return {level, std::max(spread, whole ? 0.5 : 0)};
}

void IntensityMeter::add(const SectionMap& map, const Image& values, const Affine2& to_image) {
  cv::Mat1i zones(1, values.cols);
  for (int y = 0; y < values.rows; ++y) {
    zones = kNoZone;
    map.paint(zones, to_image * Affine2::translation({0, 1.0 * y}));
    for (int x = 0; x < values.cols; ++x) {
      auto& [intensity, top] = zones_[zones(x)];
      const float value = values(y, x);
      if (!std::isfinite(value)) continue;
      intensity.pixels += 1;
      intensity.sum += value;
      const double excess = rule_.darker ? rule_.background - value : value - rule_.background;
      intensity.excess += excess;
      intensity.signal += excess > rule_.threshold ? 1 : 0;
      if (value > top) {
        top = value;
        intensity.saturated = 0;
      }
      if (value == top) intensity.saturated += 1;
    }
  }
}

std::vector<Intensity> IntensityMeter::finish(double full_scale) const {
  const float top = std::ranges::max(zones_, {}, &Sums::top).top;
  const bool ceiling = top == full_scale || top == 1023 || top == 4095 || top == 16383;
  std::vector<Intensity> result;
  for (const Sums& zone : zones_) {
    result.push_back(zone.intensity);
    if (!ceiling || zone.top != top) result.back().saturated = 0;
  }
  result[kNoZone] = {};
  return result;
}

}  // namespace jetmatch
