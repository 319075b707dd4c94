#include "jetmatch/placement/markers.h"

#include <gtest/gtest.h>
#include <cmath>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

Bend wave(double amplitude) {
  Bend bend{Lattice::covering({100, 80}, 4)};
  for (const PixelPoint p : bend.lattice.nodes()) {
    bend.shifts.push_back(amplitude * PixelPoint{std::sin(p.x / 15), std::cos(p.y / 20)});
  }
  return bend;
}

TEST(Markers, FollowABendOnTheTissueAndLeaveTheRestStill) {
  Mask tissue(80, 100, uchar{0});
  tissue({20, 20, 50, 40}) = 255;
  const Affine2 to_image =
      Affine2::translation({600, 300}) * Affine2::rotation(0.4) * Affine2::scaling(10, 10);
  const Bend bend = wave(2);
  const Mesh warp = as_markers(bend, to_image, tissue, {2000, 1600}, 8);
  for (const PixelPoint p : Lattice{{21, 21}, {6, 6}, 9, 7}.nodes()) {
    EXPECT_LT(length(warp(to_image(p)) - to_image(bend(p))), 2);
  }
  EXPECT_LT(length(warp({1900, 100}) - PixelPoint{1900, 100}), 1e-5);
}

TEST(Markers, NeverFoldEvenIfTheBendDoes) {
  const Mesh warp = as_markers(wave(40), {}, Mask(80, 100, 255), {100, 80}, 8);
  EXPECT_EQ(warp.folded_cells(), 0);
  EXPECT_GT(length(warp({24, 20}) - PixelPoint{24, 20}), 1);
}

}  // namespace

}  // namespace jetmatch
