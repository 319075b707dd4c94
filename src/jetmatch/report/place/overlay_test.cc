#include "jetmatch/report/place/overlay.h"

#include <gmock/gmock.h>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/measure/section_map.h"

namespace jetmatch {
namespace {

TEST(Overlay, ShowsTheRegionsThatAreCounted) {
  const Placement placement{
      .plane = phantom_plane(5600),
      .mapping = mapping_of({.mesh = Mesh(200, 160, {{{104, 83}, {100, 80}}})})};
  const Overlay overlay =
      overlay_of(phantom(), placement.plane, placement.mapping, kPhantomPicture, 50);
  ASSERT_EQ(overlay.size, cv::Size(50, 40));
  std::vector<int> numbers{0};
  for (int shift = 0; const unsigned char byte : overlay.runs) {
    numbers.back() |= (byte & 127) << shift;
    shift = byte < 128 ? 0 : shift + 7;
    if (byte < 128) numbers.push_back(0);
  }
  std::vector<RegionIndex> shown;
  for (std::size_t i = 0; i + 1 < numbers.size(); i += 2)
    shown.insert(shown.end(), numbers[i], overlay.regions.at(numbers[i + 1]));
  const SectionMap map(phantom(), placement, kPhantomPicture, {});
  std::vector<RegionIndex> counted;
  for (const PixelPoint p : Lattice{{2, 2}, {4, 4}, 50, 40}.nodes())
    counted.push_back(region_of(map.zone_at(p)));
  EXPECT_EQ(shown, counted);
}

}  // namespace

}  // namespace jetmatch
