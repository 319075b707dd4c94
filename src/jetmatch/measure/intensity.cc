#include "jetmatch/measure/intensity.h"

#include <algorithm>
#include <cmath>

namespace jetmatch {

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
