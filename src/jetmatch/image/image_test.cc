#include "jetmatch/image/image.h"

#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <vector>

namespace jetmatch {
namespace {

TEST(Quantile, IsTheValueThatSortingGives) {
  cv::RNG random(1);
  for (const int levels : {2, 30, 100'000}) {
    Image image(50, 80);
    for (float& value : image) value = static_cast<float>(random.uniform(0, levels));
    // Stripes, and with them many equal values.
    for (int i = 0; i < 128 && levels == 30; ++i) image(i * 4000 / 128) = -1;
    std::vector<float> sorted(image.begin(), image.end());
    std::ranges::sort(sorted);
    for (const double fraction : {0.0, 0.03, 0.5, 0.9, 1.0}) {
      EXPECT_EQ(quantile(image, fraction), sorted[std::lround(fraction * 3999)]);
    }
  }
}

}  // namespace

}  // namespace jetmatch
