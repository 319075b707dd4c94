#include "jetmatch/geometry/mapping.h"

#include <gmock/gmock.h>
#include <algorithm>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

TEST(Bend, UnfoldsOnlyWhereItIsFolded) {
  Bend bend{Lattice::covering({41, 41}, 4), std::vector<PixelPoint>(121)};
  bend.shifts[24] = {9, 0};
  bend.shifts[96] = {1, 0};
  bend.unfold(0.3);
  for (int x = 0; x < 40; ++x) EXPECT_GT(bend({x + 1.0, 8}).x, bend({1.0 * x, 8}).x);
  EXPECT_EQ(bend.shifts[96], (PixelPoint{1, 0}));
}

Bend random_bend(cv::RNG& random) {
  Bend bend{Lattice::covering({200, 200}, 20)};
  for (int node = 0; node < bend.lattice.size(); ++node)
    bend.shifts.push_back({random.uniform(-3., 3.), random.uniform(-3., 3.)});
  return bend;
}

// The right half of an image of 100 x 80 has floated off.
Mapping torn(cv::RNG& random) {
  const Piece left{.bend = random_bend(random), .mesh = Mesh(100, 80, {{{22, 41}, {20, 40}}})};
  const Piece right{
      .affine = Affine2::translation({30, 5}) * Affine2::rotation(random.uniform(-0.1, 0.1)),
      .mask = {{{50, -20}, {120, -20}, {120, 100}, {50, 100}}}};
  return {{left, right}};
}

TEST(Mapping, GoesBothWaysThroughPiecesAndLeavesAGapBetweenThem) {
  cv::RNG random(1);
  for (int trial = 0; trial < 20; ++trial) {
    const Mapping mapping = torn(random);
    for (int i = 0; i < 50; ++i) {
      const PixelPoint p{random.uniform(0., 100.), random.uniform(0., 80.)};
      ASSERT_EQ(mapping.piece_at(p), p.x > 50 ? 1 : 0);
      const PixelPoint q = mapping(p);
      ASSERT_LT(length(mapping.inverse(q).value() - p), 0.01);
      ASSERT_TRUE(mapping.source_of({q.x - 0.1, q.y - 0.1, 0.2, 0.2}).contains({p.x, p.y}));
    }
    EXPECT_FALSE(mapping.inverse({65, 40}));
  }
}

TEST(Mapping, MeansTheSameAtAnotherSize) {
  cv::RNG random(2);
  const Mapping mapping = torn(random);
  const Mapping larger = mapping.resized({100, 80}, {300, 160});
  const Affine2 scale = Affine2::scaling(3, 2);
  for (const PixelPoint p : {PixelPoint{20, 40}, {70, 10}, {95, 75}}) {
    EXPECT_LT(length(larger(scale(p)) - scale(mapping(p))), 0.02);
  }
}

}  // namespace

}  // namespace jetmatch
