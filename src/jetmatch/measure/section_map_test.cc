#include "jetmatch/measure/section_map.h"

#include <gmock/gmock.h>
#include <numeric>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/measure/totals.h"

namespace jetmatch {
namespace {

// A small square in its middle has moved, and the rest is bent.
Placement torn() {
  const Piece rest{.mesh = Mesh(200, 160, {{{63, 82}, {60, 80}}})};
  const Piece square{.affine = Affine2::translation({20, 9}),
                     .mask = {{{90, 70}, {102, 70}, {102, 90}, {90, 90}}}};
  return {.plane = phantom_plane(5600, {3, 2}), .mapping = {{rest, square}}};
}

TEST(SectionMap, PaintsWhatEachPixelsOwnPointShows) {
  const Placement placement = torn();
  const SectionMap map(phantom(), placement, kPhantomPicture, {});
  cv::Mat1i zones(kPhantomPicture, kNoZone);
  map.paint(zones, {});
  int differing = 0;
  for (const PixelPoint p : Lattice{{0.5, 0.5}, {1, 1}, 200, 160}.nodes()) {
    const MicronPoint point = placement.plane(placement.mapping(p));
    const Zone painted = zones(static_cast<int>(p.y), static_cast<int>(p.x));
    differing += region_of(painted) != phantom().labels.at(point) || painted != map.zone_at(p);
  }
  EXPECT_EQ(differing, 0);
  EXPECT_GT(cv::countNonZero(zones), 10'000);
}

TEST(SectionMap, HasAreaOnlyWhereThereIsUndamagedTissue) {
  const Placement placement{.plane = phantom_plane(5600),
                            .tissue = {{{60, 60}, {140, 60}, {140, 100}, {60, 100}}},
                            .damage = {{60, 60, 20, 40}}};
  const std::vector<double> areas = SectionMap(phantom(), placement, kPhantomPicture, {}).areas({});
  EXPECT_NEAR(std::accumulate(areas.begin(), areas.end(), 0.0), 60 * 40 * 50 * 50, 2e5);
}

TEST(Totals, AddChildrenToParentsAndKeepSeriesApart) {
  const Zone nucleus = zone_of(3, true);
  const Zone ground = zone_of(2, true);
  const std::vector<SectionTally> sections{
      {0, false, {true}, {{nucleus, {10, {}, {{0, 4}}}}, {ground, {5, {}, {{0, 1}}}}}},
      {0, false, {false}, {{nucleus, {7}}}},
      {1, false, {true}, {{nucleus, {2, {}, {{0, 9}}}}}}};
  std::vector<ZoneTotal> roots = total(sections, phantom().ontology);
  std::erase_if(roots, [](const ZoneTotal& each) { return region_of(each.zone) != 1; });
  ASSERT_EQ(roots.size(), 2);
  EXPECT_EQ(std::tuple(roots[0].count, roots[0].area_um2, roots[0].uncounted_area_um2),
            std::tuple(5, 15, 7));
  EXPECT_EQ(roots[1].count, 9);
}

}  // namespace

}  // namespace jetmatch
