#include "jetmatch/geometry/follow.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "jetmatch/geometry/delaunay.h"
#include "jetmatch/geometry/sites.h"
#include "jetmatch/geometry/torn_test.h"

namespace jetmatch {
namespace {

using Harm = TornSection::Harm;
using Map = std::function<PixelPoint(PixelPoint)>;
constexpr double kTolerance = TornSection::kTolerance;

Mesh following(const Map& map, const TornSection& section) {
  return mesh_following(map, section.tissue(), TornSection::size(), kTolerance, TornSection::kStep);
}

double share_within(double distance, const Mesh& mesh, const Map& map,
                    const std::vector<PixelPoint>& points) {
  const auto near = [&](PixelPoint p) { return length(mesh(p) - map(p)) <= distance; };
  return static_cast<double>(std::ranges::count_if(points, near)) / std::ssize(points);
}

// Points more than two pixels inside the tissue where the mesh turns the image over.
int folded_points(const Mesh& mesh, const TornSection& section) {
  const Enclosure tissue(section.tissue(), TornSection::size(), 2);
  int folded = 0;
  for (const PixelPoint p : section.points(5000)) {
    const std::array<PixelPoint, 4> around{{{2, 2}, {-2, 2}, {2, -2}, {-2, -2}}};
    if (!std::ranges::all_of(around, [&](PixelPoint d) { return tissue.holds(p + d); })) continue;
    folded +=
        doubled_area(mesh(p), mesh(p + PixelPoint{1e-4, 0}), mesh(p + PixelPoint{0, 1e-4})) <= 0;
  }
  return folded;
}

TEST(Follow, FollowsBendsAndTearsWithFewMarkersAndNoFolds) {
  for (const Harm harm : {Harm::kBent, Harm::kHoled, Harm::kCropped, Harm::kParted, Harm::kFlap,
                          Harm::kSlid, Harm::kAdrift}) {
    for (int seed = 1; seed <= 4; ++seed) {
      SCOPED_TRACE(testing::Message() << "harm " << static_cast<int>(harm) << ", seed " << seed);
      const TornSection section(harm, seed, seed % 2 == 0 ? 0 : 1.2);
      const Mesh mesh = following(section, section);
      EXPECT_GE(share_within(2 * kTolerance, mesh, section, section.points(5000)), 0.99);
      EXPECT_EQ(mesh.folded_cells(), 0);
      EXPECT_LT(mesh.markers().size(), harm == Harm::kCropped ? 900 : 500);
    }
  }
}

TEST(Follow, RoughlyFollowsTheGlassBesideTheTissue) {
  const TornSection section(Harm::kHoled, 1);
  const Map shifted = [&](PixelPoint p) { return section(p) + PixelPoint{20, -15}; };
  EXPECT_GE(share_within(5 * kTolerance, following(shifted, section), shifted,
                         section.points(1000, 4, 8)),
            0.99);
}

TEST(Follow, PushesOverlappingEdgesApart) {
  const TornSection section(Harm::kParted, 1, 4);
  const Mesh mesh = following(section, section);
  EXPECT_EQ(mesh.folded_cells(), 0);
  EXPECT_GE(share_within(2 * kTolerance, mesh, section, section.points(5000)), 0.98);
}

TEST(Follow, FoldsGlassRatherThanSpoilAPieceThatIsTurnedRound) {
  const TornSection section(Harm::kTurnedRound, 1);
  const Mesh mesh = following(section, section);
  EXPECT_GT(mesh.folded_cells(), 0);
  EXPECT_EQ(folded_points(mesh, section), 0);
  EXPECT_GE(share_within(2 * kTolerance, mesh, section, section.points(5000)), 0.98);
}

TEST(Follow, NeverFoldsTissueNorExceedsItsMarkersWhateverTheMap) {
  const TornSection section(Harm::kBent, 1);
  const Map mirrored = [](PixelPoint p) { return PixelPoint{TornSection::kWidth - p.x, p.y}; };
  const Map pleated = [](PixelPoint p) {
    return p + 6 * PixelPoint{std::sin(p.x / 4), std::sin(p.y / 3)};
  };
  for (const Map& map : {mirrored, pleated}) {
    const Mesh mesh = following(map, section);
    EXPECT_EQ(folded_points(mesh, section), 0);
    EXPECT_LE(mesh.markers().size(), 1500);
  }
}

TEST(Follow, NeedsNoMarkersWhereNothingMoves) {
  const TornSection section(Harm::kHoled, 1);
  EXPECT_TRUE(following([](PixelPoint p) { return p; }, section).markers().empty());
  EXPECT_TRUE(mesh_following(section, {}, TornSection::size(), 1, 4).markers().empty());
}

// With four markers on a circle, rounding or their order would choose the cells.
TEST(Follow, GivesMarkersThatTriangulateAlikeAtAnySizeAndInAnyOrder) {
  const TornSection section(Harm::kCropped, 2);
  const Mesh mesh = following(section, section);
  const double scale = 7.3;
  std::vector<Marker> markers;
  for (const auto& [plane, image] : mesh.markers()) {
    markers.push_back({scale * plane, scale * image});
  }
  std::ranges::reverse(markers);
  const Mesh larger(scale * TornSection::kWidth, scale * TornSection::kHeight, markers);
  const Map same = [&](PixelPoint p) { return (1 / scale) * larger(scale * p); };
  EXPECT_EQ(share_within(1e-6, mesh, same, section.points(5000)), 1);
}

TEST(Enclosure, SaysWhatEnclosesSays) {
  const TornSection section(Harm::kHoled, 1);
  const Enclosure enclosure(section.tissue(), TornSection::size(), 3);
  for (const PixelPoint p : section.points(2000, 0, 20)) {
    ASSERT_EQ(enclosure.holds(p), encloses(section.tissue(), p));
  }
}

}  // namespace
}  // namespace jetmatch
