#include "jetmatch/image/tissue.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "jetmatch/image/frame.h"
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

const cv::Size kSize(300, 220);

Mask oval() {
  Mask mask(kSize, 0);
  cv::ellipse(mask, {170, 120}, {80, 50}, 10, 0, 360, 255, cv::FILLED);
  return mask;
}

// Tissue at `stain` with a paler core, on a noisy slide at `slide`.
Image picture_of(float slide, float stain) {
  Image picture(kSize);
  cv::RNG(1).fill(picture, cv::RNG::NORMAL, 0, 0.02 * std::abs(stain - slide));
  Image clean(kSize, slide);
  clean.setTo(stain, oval());
  cv::circle(clean, {160, 120}, 20, (slide + stain) / 2, cv::FILLED);
  return picture + clean;
}

double overlap_with_oval(const Image& picture) {
  const Tissue tissue = find_tissue(picture);
  if (!tissue.found()) return 0;
  return 1.0 * cv::countNonZero(tissue.mask & oval()) / cv::countNonZero(tissue.mask | oval());
}

TEST(Tissue, IsTheSameInEitherPolarityAndAnyRange) {
  for (const auto& [slide, stain] : {std::pair{100.F, 900.F}, {240.F, 90.F}, {-1e-3F, 1e-3F}}) {
    const Tissue tissue = find_tissue(picture_of(slide, stain));
    EXPECT_EQ(tissue.dark_on_bright, slide > stain);
    EXPECT_NEAR(tissue.density(120, 220), 1, 0.1);
    EXPECT_NEAR(tissue.density(120, 160), 0.5, 0.1);
    EXPECT_GT(overlap_with_oval(picture_of(slide, stain)), 0.94);
  }
}

TEST(Tissue, IgnoresPaddingOfEitherColour) {
  for (const float padding : {0.F, 255.F}) {
    Image picture = picture_of(215, 150);
    picture.rowRange(0, 45).setTo(padding);
    picture.colRange(0, 50).setTo(padding);
    EXPECT_GT(overlap_with_oval(picture), 0.93) << padding;
  }
}

TEST(Tissue, IgnoresDustALabelAndUnevenLight) {
  Image picture = picture_of(20, 120);
  for (int x = 0; x < kSize.width; ++x) picture.col(x) += 25.0 * x / kSize.width;
  picture(cv::Rect(5, 20, 55, 150)).setTo(200);
  cv::RNG random(2);
  for (int speck = 0; speck < 60; ++speck) {
    cv::circle(picture, {random.uniform(0, 300), random.uniform(0, 220)}, 1, 200, cv::FILLED);
  }
  EXPECT_GT(overlap_with_oval(picture), 0.92);
}

TEST(Tissue, IgnoresAFrameOfRings) {
  Image picture = picture_of(215, 120);
  for (int along = 20; along < 205; along += 5) {
    for (int row = 0; row < 3; ++row) {
      cv::circle(picture, {70 + 5 * row, along}, 2, 130);
      cv::circle(picture, {60 + along, 184 + 5 * row}, 2, 130);
    }
  }
  EXPECT_GT(overlap_with_oval(picture), 0.92);
}

TEST(Tissue, KeepsAThinFlapWithAStraightTear) {
  Mask section(kSize, 0);
  cv::ellipse(section, {150, 110}, {50, 46}, 0, 0, 360, 255, cv::FILLED);
  Image picture(kSize, 10.F);
  picture({0, 0, 183, 220}).setTo(200, section({0, 0, 183, 220}));
  picture({195, 0, 40, 220}).setTo(200, section({183, 0, 40, 220}));
  EXPECT_NE(find_tissue(picture).mask(110, 198), 0);
}

TEST(Tissue, PaintsOverAnInjectionSite) {
  Image picture = picture_of(20, 120);
  cv::circle(picture, {215, 125}, 9, 4000, cv::FILLED);
  EXPECT_NEAR(find_tissue(picture).density(125, 215), 1, 0.3);
}

TEST(Tissue, OutlinesSingleCells) {
  Image chance(kSize);
  cv::RNG(3).fill(chance, cv::RNG::UNIFORM, 0, 1);
  Image picture(kSize, 0.F);
  picture.setTo(255, oval() & (chance < 0.08));
  EXPECT_GT(overlap_with_oval(picture), 0.88);
}

TEST(Tissue, IsNotFoundOnAnEmptySlide) {
  Image noise(kSize);
  cv::RNG(4).fill(noise, cv::RNG::NORMAL, 200, 3);
  EXPECT_FALSE(find_tissue(noise).found());
  EXPECT_FALSE(find_tissue(Image(kSize, 7.F)).found());
  EXPECT_FALSE(find_tissue(Image(1, 500, 7.F)).found());
}

TEST(Frame, GivesATurnedShapeTheStatedDeviations) {
  Image shape;
  oval().convertTo(shape, CV_32F, 1.0 / 255);
  const Affine2 frame = canonical_frame(spread_of(oval()), to_radians(-10), 96, 0.2);
  const Spread seen = spread_of(warped(shape, frame, {96, 96}) > 0.5);
  EXPECT_NEAR(length(seen.centre - PixelPoint{48.5, 48.5}), 0, 0.1);
  EXPECT_NEAR(std::sqrt(seen.xx), 19.2, 0.1);
  EXPECT_NEAR(std::sqrt(seen.yy), 19.2, 0.1);
  EXPECT_NEAR(seen.xy, 0, 4);
}

TEST(Mask, OutlinesFollowTheEdgesOfPixels) {
  Mask mask(20, 20, uchar{0});
  mask(cv::Rect(3, 4, 17, 6)).setTo(255);
  const std::vector<std::vector<PixelPoint>> expected{{{3, 4}, {3, 10}, {20, 10}, {20, 4}}};
  EXPECT_EQ(outlines_of(mask), expected);
}

TEST(Image, QuantilesOfManyPixelsAreNearTheExactOnes) {
  Image ramp(400, 500);
  for (int i = 0; i < 200000; ++i) ramp(i) = static_cast<float>(i % 500);
  for (const double fraction : {0.01, 0.3, 0.5, 0.99}) {
    EXPECT_NEAR(quantile(ramp, fraction), 500 * fraction, 5);
  }
  EXPECT_EQ(quantile(ramp, 1), 499);
}

}  // namespace
}  // namespace jetmatch
