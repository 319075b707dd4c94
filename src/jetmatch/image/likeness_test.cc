#include "jetmatch/image/likeness.h"

#include <gtest/gtest.h>

#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

Image texture(int seed) {
  Image noise(300, 400);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, 1);
  return blurred(noise, 4);
}

TEST(Likeness, ACopyMayChangeSizeAndContrastButNotItsFrame) {
  for (int seed = 1; seed <= 10; ++seed) {
    const Image picture = texture(seed);
    const Look look = look_of(picture);
    Image mirrored;
    cv::flip(picture, mirrored, 1);
    EXPECT_TRUE(is_copy(look, look_of(resized(picture, {170, 128}))));
    EXPECT_TRUE(is_copy(look, look_of(100 - 3 * picture)));
    EXPECT_FALSE(is_copy(look, look_of(mirrored)));
    EXPECT_FALSE(is_copy(look, look_of(picture(cv::Rect(30, 0, 370, 300)))));
    EXPECT_FALSE(is_copy(look, look_of(texture(seed + 100))));
  }
}

TEST(Likeness, TwoStainsAreInRegisterUntilOneMoves) {
  const Image tissue = texture(1);
  const Image other = texture(2) - tissue;
  const cv::Rect frame(0, 0, 380, 280);
  EXPECT_TRUE(in_register(tissue(frame), other(frame)));
  EXPECT_FALSE(in_register(tissue(frame), other(frame + cv::Point(15, 8))));
}

TEST(Likeness, AFrameThatTwoPicturesShareIsNoProofOfRegister) {
  const auto framed = [](int seed) {
    Image picture(300, 400, 1.0F);
    const cv::Rect inside(20, 15, 360, 270);
    texture(seed)(inside).copyTo(picture(inside));
    return picture;
  };
  EXPECT_TRUE(roughly_in_register(framed(1), framed(2)));
  EXPECT_FALSE(in_register(framed(1), framed(2)));
}

}  // namespace
}  // namespace jetmatch
