#include "jetmatch/image/fragments.h"

#include <gmock/gmock.h>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

Mask small_and_large() {
  Mask tissue(120, 200, std::uint8_t{0});
  tissue(cv::Rect(10, 30, 50, 60)) = 255;
  tissue(cv::Rect(80, 10, 110, 100)) = 255;
  return tissue;
}

TEST(FragmentsOf, CountsFromTheLargestAndSharesOutGlassAndCrumbs) {
  Mask tissue = small_and_large();
  tissue(cv::Rect(20, 105, 8, 8)) = 255;
  const Fragments fragments = fragments_of(tissue);
  EXPECT_EQ(fragments.count, 2);
  EXPECT_EQ(fragments.nearest(60, 130), 0);
  EXPECT_EQ(fragments.nearest(60, 72), 0);
  EXPECT_EQ(fragments.nearest(60, 67), 1);
  EXPECT_EQ(fragments.nearest(60, 30), 1);
  EXPECT_EQ(fragments.nearest(108, 24), 1);
}

TEST(FragmentsOf, PartsTissueAtAThinNeckOnly) {
  for (const auto& [width, count] : {std::pair{3, 2}, {15, 1}}) {
    Mask tissue = small_and_large();
    tissue(cv::Rect(60, 50, 20, width)) = 255;
    EXPECT_EQ(fragments_of(tissue).count, count);
  }
}

TEST(FragmentsOf, GivesOneForBareGlass) {
  const Fragments fragments = fragments_of(Mask(20, 30, std::uint8_t{0}));
  EXPECT_EQ(fragments.count, 1);
  EXPECT_EQ(fragments.nearest.size(), cv::Size(30, 20));
  EXPECT_EQ(cv::countNonZero(fragments.nearest), 0);
}

}  // namespace
}  // namespace jetmatch
