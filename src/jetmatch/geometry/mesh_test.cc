#include "jetmatch/geometry/mesh.h"

#include <gmock/gmock.h>

#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/geometry/affine.h"

namespace jetmatch {
namespace {

MATCHER_P2(IsAt, x, y, "") { return length(arg - PixelPoint{1.0 * x, 1.0 * y}) < 1e-5; }

// The expected values here and in the next test are PyNutil's.
TEST(Mesh, MovesTheCornersOfTheImageAsVisuAlignDoes) {
  const Mesh warp(1000, 800, {{{500, 400}, {520, 390}}});
  EXPECT_THAT(warp({520, 390}), IsAt(500, 400));
  EXPECT_THAT(warp({210, 155}), IsAt(200, 160));
  EXPECT_THAT(warp({810, 390}), IsAt(800, 395));
  EXPECT_THAT(warp({0, 0}), IsAt(-3.225806, 1.612903));
}

TEST(Mesh, SplitsTheSquaresOfALatticeAsVisuAlignDoes) {
  std::vector<Marker> markers;
  for (const double y : {100, 300, 500}) {
    for (const double x : {100, 300, 500}) markers.push_back({{x, y}, {x, y}});
  }
  markers[4].plane = {340, 280};
  const Mesh warp(600, 600, markers);
  EXPECT_THAT(warp({220, 240}), IsAt(232, 234));
  EXPECT_THAT(warp({380, 240}), IsAt(404, 228));
  EXPECT_THAT(warp({220, 360}), IsAt(244, 348));
  EXPECT_THAT(warp({380, 360}), IsAt(392, 354));
}

TEST(Mesh, IgnoresMarkersBeyondItsCornersAndRepeatedOnes) {
  const Mesh warp(100, 100, {{{50, 50}, {200, 50}}, {{42, 40}, {40, 40}}, {{0, 0}, {40, 40}}});
  EXPECT_THAT(warp({40, 40}), IsAt(42, 40));
  EXPECT_THAT(warp({200, 50}), IsAt(200, 50));
  EXPECT_EQ(warp.markers().size(), 3);
  EXPECT_THAT(Mesh()({3, 4}), IsAt(3, 4));
}

TEST(Mesh, IsStraightAlongALineUntilItLeavesACell) {
  const Mesh warp(1000, 800, {{{500, 400}, {520, 390}}, {{190, 600}, {200, 640}}});
  cv::RNG random(1);
  for (int trial = 0; trial < 100; ++trial) {
    const PixelPoint p{random.uniform(0.0, 1000.0), random.uniform(0.0, 800.0)};
    const PixelPoint step{random.gaussian(1), random.gaussian(1)};
    const StraightImage line = warp.along(p, step);
    const auto miss = [&](double t) {
      return length(warp(p + t * step) - (line.start + t * line.step));
    };
    EXPECT_LT(std::max(miss(0), miss(0.999 * line.steps)), 1e-9);
    EXPECT_GT(miss(line.steps + 1), 1e-9);
  }
}

TEST(Mesh, CountsFoldsAndRefusesNonsense) {
  EXPECT_EQ(Mesh(100, 100, {{{60, 50}, {50, 50}}}).folded_cells(), 0);
  EXPECT_EQ(Mesh(100, 100, {{{120, 50}, {50, 50}}}).folded_cells(), 1);
  EXPECT_THROW(Mesh(0, 100, {{{1, 1}, {1, 1}}}), std::invalid_argument);
  EXPECT_THROW(Mesh(100, 100, {{{NAN, 1}, {1, 1}}}), std::invalid_argument);
}

// Any triangulation reproduces an affine map within its markers' hull.
TEST(Mesh, FindsTheCellOfEveryPointBothWays) {
  cv::RNG random(1);
  const Affine2 map{0.95, 0.02, 10, -0.03, 0.97, 20};
  const auto anywhere = [&] {
    return PixelPoint{random.uniform(0., 900.), random.uniform(0., 500.)};
  };
  for (int count : {0, 5, 300}) {
    std::vector<Marker> markers;
    for (const PixelPoint p : {PixelPoint{0, 0}, {900, 0}, {0, 500}, {900, 500}}) {
      markers.push_back({map(p), p});
    }
    for (int i = 0; i < count; ++i) {
      const PixelPoint p = 0.5 * anywhere() + PixelPoint{225, 125};
      markers.push_back({map(p), p});
    }
    const Mesh warp(900, 500, markers);
    for (int i = 0; i < 2000; ++i) {
      const PixelPoint inner = 0.4 * anywhere() + PixelPoint{270, 150};
      ASSERT_THAT(warp(inner), IsAt(map(inner).x, map(inner).y));
      const PixelPoint p = anywhere();
      ASSERT_THAT(warp.inverse(warp(p)), IsAt(p.x, p.y));
    }
  }
}

}  // namespace
}  // namespace jetmatch
