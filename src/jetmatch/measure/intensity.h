#pragma once

#include <vector>

#include "jetmatch/image/pyramid.h"
#include "jetmatch/measure/section_map.h"

namespace jetmatch {

struct Intensity {
  double pixels = 0;
  double sum = 0;
  double saturated = 0;
  // The sum of how far pixels lie beyond the background, and how many are signal.
  double excess = 0;
  double signal = 0;

  Intensity& operator+=(const Intensity& more);
};

struct TissueBackground {
  double level = 0;
  // A standard deviation, from the side on which there is no signal.
  double spread = 0;
};

// The median of a section's tissue, from a sample of its pixels. `darker` is true of the signal.
[[nodiscard]] TissueBackground background_of(const Pyramid& pixels, const SectionMap& map,
                                             bool darker);

// A pixel is signal if it is more than `threshold` beyond the background.
struct SignalRule {
  double background = 0;
  double threshold = 0;
  bool darker = false;
};

// Sums an image's own values by zone, a tile at a time.
class IntensityMeter {
 public:
  explicit IntensityMeter(std::size_t zone_count, SignalRule rule = {})
      : zones_(zone_count), rule_(rule) {}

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
  SignalRule rule_;
};

}  // namespace jetmatch
