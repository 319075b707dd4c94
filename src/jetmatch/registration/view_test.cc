#include "jetmatch/registration/view.h"

#include <gmock/gmock.h>
#include <array>
#include <functional>
#include <opencv2/core.hpp>
#include <vector>
#include "jetmatch/registration/coarse_to_fine.h"
#include "jetmatch/registration/smooth_match.h"

namespace jetmatch {
namespace {

Image texture() {
  Image noise(96, 96);
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 1);
  Image window(noise.size(), 0.0F);
  window(cv::Rect(14, 14, 68, 68)) = 1;
  return blurred(noise, 1.5).mul(blurred(window, 2));
}

const PixelPoint kCentre{48, 48};

TEST(SmoothMatcher, FindsAnAffineMapWhateverThePolarity) {
  const Bank bank{.scales = 4, .sigma = 2.6, .gain = 1};
  const auto jets = [&](const Image& image, int stride) {
    return JetField(GaborTransform(bank, image.size(), stride, Border::kWrap), {&image, 1},
                    JetContrast{0.01F, 0.65F, 0.15F});
  };
  const Affine2 map = Affine2::translation({1.5, -1}) * map_of({0.02, 0.02}, kCentre);
  const SmoothMatcher matcher(jets(-warped(texture(), map.inverse(), {96, 96}), 2),
                              Image(24, 24, 1.0F), 4, kCentre, 40);
  const SmoothMatch match = matcher.match(jets(texture(), 4));
  for (const PixelPoint p : {PixelPoint{25, 25}, {70, 30}, {50, 70}})
    EXPECT_LT(length(match.map(p) - map(p)), 0.4);
  EXPECT_GT(match.similarity, 0.85);
}

TEST(RegisterImages, ReachesFartherThanItsFinestLevelAndViewsEachImageOnceInARound) {
  const Affine2 truth = Affine2::translation({7, -5}) * map_of({0.05}, kCentre);
  const std::array images{texture(), warped(texture(), truth.inverse(), {96, 96})};
  Viewer viewer({.scales = 3, .orientations = 6, .sigma = 2.4, .k_step = 0.55});
  Affine2 found;
  Affine2 step;
  std::array<int, 2> views{};
  const auto level_at = [&](int pixel) {
    return Level{
        .pairs = {{0, 1, 1.0 * pixel}},
        .most_rounds = 3,
        .view =
            [&](int i, double size) {
              ++views[i];
              const Image laid = warped(images[i], i == 0 ? Affine2() : found, {96, 96});
              return viewer.view(shrunk_to(laid, cvRound(96 / size)), {}, size, 4);
            },
        .measure =
            [&](std::size_t, const JetView& a, const JetView& b) {
              step = match_views(a, b, Emphasis::kContrast, Model::kRigid, {0.7, 2}, 1).motion.map;
            },
        .solve =
            [&] {
              found = found * step;
              return std::vector<std::size_t>{0};
            }};
  };
  const std::array<std::function<Level()>, 2> levels{std::bind_front(level_at, 3),
                                                     std::bind_front(level_at, 1)};
  jetmatch::Run run;
  register_images(levels, run);
  for (const PixelPoint p : {PixelPoint{25, 25}, {70, 60}})
    EXPECT_LT(length(found(p) - truth(p)), 0.1);
  EXPECT_THAT(views, testing::ElementsAre(6, 6));
}

}  // namespace

}  // namespace jetmatch
