#include "jetmatch/image/enclosure.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

std::vector<PixelPoint> square(double left, double top, double side) {
  return {{left, top}, {left + side, top}, {left + side, top + side}, {left, top + side}};
}

std::vector<PixelPoint> centres_of(cv::Size size) {
  return Lattice{{0.5, 0.5}, {1, 1}, size.width, size.height}.nodes();
}

TEST(Enclosed, SetsThePixelsWhoseCentresAreInsideOutlinesThatCrossAndOverhang) {
  cv::RNG random(3);
  const Affine2 to_mask{0.7, 0, 2, 0, 1.3, -5};
  for (int trial = 0; trial < 20; ++trial) {
    Contours contours(3, std::vector<PixelPoint>(6));
    for (auto& outline : contours) {
      for (PixelPoint& p : outline) p = {random.uniform(-20., 80.), random.uniform(-20., 60.)};
    }
    const Mask mask = enclosed(contours, to_mask, {40, 30});
    for (const PixelPoint p : centres_of(mask.size())) {
      ASSERT_EQ(mask(cvFloor(p.y), cvFloor(p.x)) != 0, encloses(contours, to_mask.inverse()(p)));
    }
  }
}

TEST(United, JoinsWhatOverlapsAndKeepsHoles) {
  const std::vector<Contours> shapes{
      {square(5, 5, 30), square(10, 10, 20)}, {square(25, 25, 20)}, {square(25, 25, 20)}};
  const Contours all = united(shapes, {60, 40});
  for (const PixelPoint p : centres_of({60, 40})) {
    ASSERT_EQ(encloses(all, p), encloses(shapes[0], p) || encloses(shapes[1], p));
  }
}

TEST(United, KeepsShapesThatLieApartAndDropsThoseOffTheImage) {
  const std::vector<Contours> shapes{
      {square(1.25, 2, 7)}, {square(100, 0, 5)}, {square(20, 20, 50)}};
  EXPECT_EQ(united(shapes, {60, 40}), (Contours{shapes[0][0], shapes[2][0]}));
}

RC_GTEST_PROP(Painted, HoldsWhatIsWithinTheBrushAndLosesWhatIsErased, ()) {
  const auto point = [] {
    return PixelPoint{1.0 * *rc::gen::inRange(0, 4000), 1.0 * *rc::gen::inRange(0, 200)};
  };
  const PixelPoint dab = point();
  const PixelPoint wipe = point();
  const PixelPoint probe = point() + PixelPoint{0.5, 0.5};
  const Contours shape =
      painted(painted({}, {{dab}, 900}, true, {4000, 200}), {{wipe}, 500}, false, {4000, 200});
  RC_PRE(std::abs(length(probe - dab) - 900) > 8 && std::abs(length(probe - wipe) - 500) > 8);
  RC_ASSERT(encloses(shape, probe) == (length(probe - dab) < 900 && length(probe - wipe) > 500));
}

}  // namespace

}  // namespace jetmatch
