#include <gtest/gtest.h>

#include "jetmatch/base/statistics.h"
#include "jetmatch/geometry/follow.h"
#include "jetmatch/geometry/torn_test.h"
#include "jetmatch/io/series_file.h"

namespace jetmatch {
namespace {

using Harm = TornSection::Harm;

const QuickNiiSpace kAllen{"ABA_Mouse_CCFv3_2017_25um.cutlas", {456, 528, 320}, {25, 25, 25}};
// Sheared by two degrees.
constexpr Plane kPlane{{5000, 0, 11000}, {1, 0.9, -25}, {-2, 25, 0}};

TEST(Anchoring, HasNoShearYetMeansTheSame) {
  const Plane plane{{5000, 900, 10000}, {0.5, 1, -11}, {-0.8, 10, 2}};
  const Affine2 to_box{2, 0, -40, 0, 2, -20};
  for (const Mesh& warp :
       {Mesh(), Mesh(900, 700, {{{400, 300}, {420, 290}}, {{600, 500}, {590, 520}}})}) {
    SeriesSlice slice{.width = 500, .height = 380};
    anchor(slice, plane, mapping_of({.mesh = warp}), to_box, {900, 700}, kAllen);
    const Plane exported = plane_of(slice, kAllen);
    EXPECT_NEAR(dot(exported.right, exported.down), 0, 1e-9);
    for (const PixelPoint p : {PixelPoint{25, 15}, {250, 190}, {460, 40}, {300, 350}}) {
      EXPECT_LT(length(exported(mesh_of(slice)(p)) - plane(warp(to_box(p)))), 1);
    }
  }
}

// A picture of `size` that shows `frame`, which is in the pixels of the box.
struct Picture {
  cv::Size2d size;
  cv::Rect2d frame;
};

struct Agreement {
  std::vector<double> misses_um;
  Mesh mesh;
};

Agreement exported(const Mapping& warp, const TornSection& section, const Picture& picture) {
  const auto& [size, frame] = picture;
  const Affine2 to_box = Affine2::translation({frame.x, frame.y}) *
                         Affine2::scaling(frame.width / size.width, frame.height / size.height);
  SeriesSlice slice{.width = size.width, .height = size.height};
  anchor(slice, kPlane, warp, to_box, {TornSection::kWidth, TornSection::kHeight}, kAllen,
         section.tissue());
  const Mesh mesh = mesh_of(slice);
  const Plane plane = plane_of(slice, kAllen);
  const auto miss = [&](PixelPoint p) {
    return length(plane(mesh(to_box.inverse()(p))) - kPlane(warp(p)));
  };
  return {measured(section.points(4000), miss), mesh};
}

Mapping meshed(const TornSection& section) {
  return mapping_of({.mesh = mesh_following(section, section.tissue(), TornSection::size(),
                                            TornSection::kTolerance, TornSection::kStep)});
}

const cv::Rect2d kBox({}, TornSection::size());

TEST(Anchoring, CopiesATornMeshIntoAnyFrame) {
  const std::vector<Picture> pictures{{TornSection::size(), kBox},
                                      {{1024, 788}, kBox},
                                      {{1024, 512}, {-900, -300, 2001, 1000}},
                                      {{1024, 752}, {0, 0, 545, 400}}};
  int seed = 0;
  for (const Harm harm : {Harm::kCropped, Harm::kParted, Harm::kFlap, Harm::kSlid, Harm::kAdrift}) {
    const TornSection section(harm, ++seed, 1.2);
    const Mapping warp = meshed(section);
    for (const Picture& picture : pictures) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << picture.size);
      const auto [misses_um, mesh] = exported(warp, section, picture);
      EXPECT_LT(quantile_of(misses_um, 0.99), 3);
      EXPECT_LT(std::ranges::max(misses_um), 25);
      EXPECT_EQ(mesh.folded_cells(), 0);
      EXPECT_LT(mesh.markers().size(), 1.4 * warp.pieces[0].mesh.markers().size());
    }
  }
}

TEST(Anchoring, StaysWithinAVoxelInOtherProportions) {
  for (const Harm harm : {Harm::kParted, Harm::kFlap}) {
    const TornSection section(harm, 1, 1.2);
    const auto [misses_um, mesh] = exported(meshed(section), section, {{700, 800}, kBox});
    EXPECT_LT(quantile_of(misses_um, 0.99), 25);
    EXPECT_EQ(mesh.folded_cells(), 0);
  }
}

TEST(Anchoring, KeepsTheFoldsThatTheLabelsHave) {
  const TornSection section(Harm::kTurnedRound, 1);
  const auto [misses_um, mesh] = exported(meshed(section), section, {{1024, 788}, kBox});
  EXPECT_LT(quantile_of(misses_um, 0.99), 25);
}

TEST(Anchoring, FollowsAMappingOfPieces) {
  const TornSection section(Harm::kHoled, 1);
  const Piece turned{.affine = Affine2::rotation(0.02), .mesh = meshed(section).pieces[0].mesh};
  const auto [misses_um, mesh] = exported(mapping_of(turned), section, {{1024, 788}, kBox});
  EXPECT_LT(quantile_of(misses_um, 0.99), 25);
  EXPECT_EQ(mesh.folded_cells(), 0);
}

}  // namespace
}  // namespace jetmatch
