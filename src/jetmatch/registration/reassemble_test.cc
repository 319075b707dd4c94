#include "jetmatch/registration/reassemble.h"

#include <gmock/gmock.h>
#include <opencv2/imgproc.hpp>
#include <vector>
#include "jetmatch/image/mask.h"
#include "jetmatch/registration/jigsaw.h"
#include "jetmatch/registration/motion.h"

namespace jetmatch {
namespace {

const cv::Size kSize(300, 220);
const std::vector<PixelPoint> kOnFlap = {{195, 70}, {195, 150}, {225, 110}};

// A mottled ellipse whose right end was torn off along a wedge, and moved by `slip`.
struct TornEllipse {
  explicit TornEllipse(const Affine2& slip) {
    Mask outline(kSize, 0);
    cv::ellipse(outline, {130, 110}, {105, 72}, 0, 0, 360, 255, cv::FILLED);
    Mask flap(kSize, 0);
    cv::fillConvexPoly(
        flap, std::vector<cv::Point>{{205, 0}, {300, 0}, {300, 220}, {205, 220}, {165, 110}}, 255);
    Image noise(kSize);
    cv::RNG(1).fill(noise, cv::RNG::NORMAL, 1, 4);
    whole_tissue = share_of(outline);
    whole = blurred(noise, 5).mul(whole_tissue);
    const auto tear = [&](const Image& image) -> Image {
      return image.mul(share_of(~flap)) + warped(image.mul(share_of(flap)), slip.inverse(), kSize);
    };
    jigsaw =
        Jigsaw(outlines_of(tear(whole_tissue) > 0.5), [&](const Affine2& to_image, cv::Size size) {
          return warped_smoothly(tear(whole), to_image, size);
        });
  }

  [[nodiscard]] Pattern pattern() const {
    const cv::Size size = jigsaw.puzzle().picture.size();
    return {warped_smoothly(whole, jigsaw.to_image(), size),
            warped_smoothly(whole_tissue, jigsaw.to_image(), size)};
  }

  [[nodiscard]] Mapping mending(const Pattern* pattern) const {
    return jigsaw.mapping_of(
        jigsaw.notable(reassemble(jigsaw.puzzle(), pattern, std::vector<Affine2>(2))));
  }

  Image whole;
  Image whole_tissue;
  Jigsaw jigsaw;
};

// A pixel of the puzzle is three of the image's.
void expect_undone(const Mapping& mending, const Affine2& slip, double within_px) {
  for (const PixelPoint p : kOnFlap) EXPECT_LT(length(mending(slip(p)) - p), within_px);
  EXPECT_EQ(length(mending({100, 110}) - PixelPoint{100, 110}), 0);
}

TEST(Reassemble, ClosesATearByItsEdges) {
  const Affine2 slip = Affine2::translation({20, 6}) * map_of({0.15}, {200, 110});
  const TornEllipse torn(slip);
  ASSERT_EQ(torn.jigsaw.puzzle().fragments.count, 2);
  expect_undone(torn.mending(nullptr), slip, 3);
}

TEST(Reassemble, TurnsAFlapBackIntoThePattern) {
  for (const double turn : {-0.4, 0.0, 0.3}) {
    const Affine2 slip = Affine2::translation({34, -8}) * map_of({turn}, {200, 110});
    const TornEllipse torn(slip);
    ASSERT_EQ(torn.jigsaw.puzzle().fragments.count, 2);
    const Pattern pattern = torn.pattern();
    expect_undone(torn.mending(&pattern), slip, 2);
  }
}

TEST(Reassemble, LeavesAGapThatThePatternHas) {
  const TornEllipse torn(Affine2::translation({20, 0}));
  const Pattern pattern{torn.jigsaw.puzzle().picture, torn.jigsaw.puzzle().tissue};
  EXPECT_EQ(torn.mending(&pattern).pieces.size(), 1);
}

TEST(Jigsaw, FindsItsMotionsAgainInTheirMapping) {
  const Jigsaw jigsaw = TornEllipse(Affine2::translation({20, 0})).jigsaw;
  const std::vector motions{Affine2(), map_of({0.2}, {10, 20})};
  EXPECT_FALSE(jigsaw.differ(jigsaw.motions_in(jigsaw.mapping_of(motions)), motions));
  EXPECT_TRUE(jigsaw.differ(jigsaw.motions_in({}), motions));
}

}  // namespace
}  // namespace jetmatch
