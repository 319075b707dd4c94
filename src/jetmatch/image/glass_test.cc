#include "jetmatch/image/glass.h"

#include <gmock/gmock.h>
#include <numbers>
#include <opencv2/imgproc.hpp>
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// An oval of tissue with a hole and a pale tract in it, on a noisy slide.
Image oval(bool dark_on_bright) {
  Image density(400, 600, 0.0F);
  cv::ellipse(density, {300, 200}, {240, 150}, 0, 0, 360, 1, cv::FILLED);
  cv::circle(density, {200, 200}, 30, 0, cv::FILLED);
  density({360, 120, 20, 160}) = 0.2F;
  Image noise(density.size());
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 1.5);
  return (dark_on_bright ? Image(230 - 120 * density) : Image(15 + 120 * density)) + noise;
}

CloseView close_view_of(const Image& picture) {
  return look_closely(picture, find_tissue(shrunk_to(picture, 300)));
}

TEST(Glass, IsFoundInsideTheSectionAndPaleTissueIsNot) {
  for (const bool dark_on_bright : {true, false}) {
    const CloseView view = close_view_of(oval(dark_on_bright));
    EXPECT_EQ(view.covered(cv::Point(200, 200) - view.box.tl()), 0);
    EXPECT_EQ(view.covered(cv::Point(370, 200) - view.box.tl()), 255);
    const double area = std::numbers::pi * (240 * 150 - 30 * 30);
    EXPECT_NEAR(cv::countNonZero(view.covered), area, 0.015 * area);
    EXPECT_LT(view.patchiness, 0.1);
  }
}

TEST(Glass, IsNotSeenBetweenCells) {
  Image cells(400, 600);
  cv::RNG(2).fill(cells, cv::RNG::NORMAL, 0, 1);
  const Image picture = 120 * share_of((blurred(cells, 1.2) > -0.05) & (oval(false) > 100));
  const CloseView view = close_view_of(picture);
  EXPECT_GT(view.patchiness, 0.9);
  EXPECT_GT(cv::mean(view.covered(cv::Rect(250, 130, 90, 140) - view.box.tl()))[0], 0.99 * 255);
}

}  // namespace

}  // namespace jetmatch
