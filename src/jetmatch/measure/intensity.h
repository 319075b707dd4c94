#pragma once

#include <vector>

#include "jetmatch/measure/section_map.h"

namespace jetmatch {

struct Intensity {
  double pixels = 0;
  double sum = 0;
  double saturated = 0;
};

// Sums an image's own values by zone, a tile at a time.
class IntensityMeter {
 public:
  explicit IntensityMeter(std::size_t zone_count) : zones_(zone_count) {}

  // `values` may be any part of the image; `to_image` says which. NaN is passed over.
  void add(const SectionMap& map, const Image& values, const Affine2& to_image);

  // By zone. Pixels are saturated if they hold the image's largest value and that is a camera's
  // ceiling: `full_scale`, or that of 10, 12 or 14 bits, which are stored in 16.
  [[nodiscard]] std::vector<Intensity> finish(double full_scale) const;

 private:
  struct Sums {
    Intensity intensity;  // With the pixels that hold `top` as saturated.
    float top = 0;
  };
  std::vector<Sums> zones_;
};

}  // namespace jetmatch
