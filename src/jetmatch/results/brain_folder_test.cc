#include "jetmatch/results/brain_folder.h"

#include <gmock/gmock.h>
#include "jetmatch/io/scratch_test.h"
#include "jetmatch/io/series_file.h"
#include "jetmatch/results/phantom_brain_test.h"

namespace jetmatch {
namespace {

TEST(BrainFolder, KeepsOptionsAndPiecesAndExportsMarkersThatFollowThem) {
  const Scratch scratch;
  const Brain brain = phantom_brain();
  jetmatch::Run run;
  save(brain, scratch / "out", run);
  const PlacementFile file = read_placement_file(scratch / "out/placement.json");
  EXPECT_EQ(std::tuple(file.options.spacing_um, file.options.hemisphere, file.options.mirror),
            std::tuple(50, Hemisphere::kLeft, true));
  const SeriesSlice slice = read_series(scratch / "out/quicknii.json").slices.at(0);
  for (const auto& [p, unbent] :
       {std::pair{PixelPoint{60, 70}, PixelPoint{60, 70}}, {{150, 90}, {140, 90}}}) {
    EXPECT_EQ(file.placements.at(0).mapping(p), unbent);
    EXPECT_LT(length(plane_of(slice, phantom().quicknii)(mesh_of(slice)(p)) -
                     phantom_plane(5600)(unbent)),
              1);
  }
}

}  // namespace

}  // namespace jetmatch
