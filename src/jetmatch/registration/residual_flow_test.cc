#include "jetmatch/registration/residual_flow.h"

#include <gmock/gmock.h>
#include <cmath>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

constexpr Bank kBank{.scales = 3, .orientations = 6, .sigma = 2.8, .k_step = 0.7};

Image blobs(int seed) {
  Image noise(64, 64);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, 1);
  return blurred(noise, 1.5);
}

Residual between(const Image& seen, const Image& predicted) {
  Mask wanted(seen.size(), 0);
  wanted({12, 12, 40, 40}) = 255;
  return ResidualMeter(kBank).measure(seen, predicted, wanted, 4);
}

double total_certainty(const Residual& residual) {
  double total = 0;
  for (const NodeFlow& node : residual.flow) total += node.certainty.total();
  return total;
}

TEST(ResidualMeter, MeasuresASmallShift) {
  const PixelPoint shift{0.6, -0.4};
  const Residual residual =
      between(warped(blobs(1), Affine2::translation(shift), {64, 64}), blobs(1));
  PixelPoint sum;
  for (const auto& [from, to, certainty] : residual.flow)
    sum = sum + certainty.total() * (to - from);
  EXPECT_LT(length(1 / total_certainty(residual) * sum - shift), 0.15);
}

TEST(ResidualMeter, ConfirmsNothingBetweenUnrelatedPictures) {
  const Residual same = between(blobs(1), blobs(1));
  const Residual other = between(blobs(2), blobs(1));
  EXPECT_GT(cv::sum(same.confirmed)[0], 0.99 * cv::sum(same.expected)[0]);
  EXPECT_LT(std::abs(cv::sum(other.confirmed)[0]), 0.2 * cv::sum(other.expected)[0]);
  EXPECT_LT(total_certainty(other), 0.05 * total_certainty(same));
}

}  // namespace

}  // namespace jetmatch
