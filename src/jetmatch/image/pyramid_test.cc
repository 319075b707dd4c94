#include "jetmatch/image/pyramid.h"

#include <gmock/gmock.h>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

TEST(Pyramid, TilesOfEachLevelAddUpToTheWhole) {
  Image picture(1100, 2600);
  cv::randu(picture, 0, 1);
  const Pyramid pyramid(
      picture.size(), [&](const cv::Rect& box, int side) { return shrunk_to(picture(box), side); });
  for (const int level : {0, 1, 2}) {
    const cv::Size size = picture.size() / (1 << level);
    ASSERT_EQ(pyramid.size(level), size);
    Image whole(size, -1.0F);
    for (const cv::Rect& tile : pyramid.tiles({-5, -5, 9000, 9000}, level)) {
      EXPECT_LE(tile.width, Pyramid::kTileSide);
      pyramid.read(tile, level).copyTo(whole(tile));
    }
    EXPECT_LT(cv::norm(whole, resized(picture, size), cv::NORM_INF), 1e-5);
  }
  EXPECT_EQ(pyramid.read({{}, pyramid.size(12)}, 12).size(), cv::Size(1, 1));
}

}  // namespace

}  // namespace jetmatch
