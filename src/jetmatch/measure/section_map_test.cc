#include "jetmatch/measure/section_map.h"

#include <gmock/gmock.h>
#include <map>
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
                            .tissue = {{{60, 60}, {140, 60}, {140, 100}, {60, 100}}}};
  const Contours damage{{{60, 60}, {80, 60}, {80, 100}, {60, 100}}};
  const std::vector<double> areas =
      SectionMap(phantom(), placement, kPhantomPicture, {}, damage).areas({});
  EXPECT_NEAR(std::accumulate(areas.begin(), areas.end(), 0.0), 60 * 40 * 50 * 50, 2e5);
}

TEST(SectionMap, GivesGlassNoRegionButAVentricleWithinTheTissuesHull) {
  Atlas atlas = phantom();
  for (std::size_t i = 3; i < atlas.ontology.size(); i += 2) atlas.ontology[i].name = "ventricle";
  // Two pieces with a tear of one pixel between them, and a hole in one.
  const Placement placement{.plane = phantom_plane(5600),
                            .tissue = {{{50, 50}, {120, 50}, {120, 110}, {50, 110}},
                                       {{55, 55}, {115, 55}, {115, 105}, {55, 105}},
                                       {{121, 50}, {150, 50}, {150, 110}, {121, 110}}},
                            .tissue_is_exact = true};
  const Contours damage{{{0, 0}, {200, 0}, {200, 60}, {0, 60}}};
  const SectionMap map(atlas, placement, kPhantomPicture, {}, damage);
  cv::Mat1i zones(kPhantomPicture, kNoZone);
  map.paint(zones, {});
  std::vector<double> areas(2 * atlas.ontology.size());
  std::map<bool, int> ventricles_on_glass;
  for (const PixelPoint p : Lattice{{0.5, 0.5}, {1, 1}, 200, 160}.nodes()) {
    const RegionIndex region = atlas.labels.at(placement.plane(p));
    const bool in_hull = cv::Rect2d(50, 50, 100, 60).contains({p.x, p.y});
    const bool is_ventricle = atlas.ontology[region].name == "ventricle";
    const bool is_tissue = encloses(placement.tissue, p);
    const bool counts = p.y > 60 && (is_tissue || (is_ventricle && in_hull));
    const Zone zone = zones(cvFloor(p.y), cvFloor(p.x));
    ASSERT_EQ(region_of(zone), counts ? region : kOutside);
    ASSERT_EQ(std::tuple(map.zone_at(p), map.on_tissue(p)), std::tuple(zone, counts));
    if (zone != kNoZone) areas[zone] += 50 * 50;
    if (is_ventricle && !is_tissue && p.y > 60) ++ventricles_on_glass[in_hull];
  }
  EXPECT_THAT(map.areas({}), testing::Pointwise(testing::DoubleNear(1), areas));
  EXPECT_GT(std::min(ventricles_on_glass[false], ventricles_on_glass[true]), 20);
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
