#include "jetmatch/shapes/identification.h"

#include <gmock/gmock.h>
#include <array>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

Image blobs(int seed) {
  Image noise(128, 128);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 128, 200);
  return blurred(noise, 2);
}

TEST(Classifier, RanksTheShiftedOriginalFirstByEveryRule) {
  ModelOptions options;
  options.size = 128;
  const ShapeEncoder encoder(resolve(options));
  Gallery gallery{encoder.model()};
  for (int seed = 1; seed <= 3; ++seed)
    gallery.entries.push_back({.graph = encoder.describe(blobs(seed)).graph});
  const Description probe =
      encoder.describe(warped(blobs(2), Affine2::translation({2, -1}), {128, 128}, 128));
  const std::array<std::optional<int>, 3> positions{10, 20, 30};
  jetmatch::Run run;
  for (const Decide rule : {Decide::kSum, Decide::kVote, Decide::kAverage}) {
    const Classifier classifier{gallery, encoder.model(), positions, rule, 2};
    const Identification found =
        classifier.classify(probe, std::array<std::size_t, 3>{0, 1, 2}, run);
    ASSERT_EQ(found.ranking.size(), 2);
    EXPECT_EQ(found.ranking[0].entry, 1);
  }
}

}  // namespace

}  // namespace jetmatch
