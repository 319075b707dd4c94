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
              phantom().quicknii.voxel_um.ml / 2);
  }
}

TEST(BrainFolder, KeepsMarkingsAndWhatTheWarpSaysOfItself) {
  const Scratch scratch;
  Brain brain = phantom_brain();
  brain.sections[0].landmarks = {{{60.25, 70}, {5600, 3000.5, 4000}}};
  brain.sections[0].damage = {{{1, 2}, {30.25, 2}, {30, 40}}};
  brain.placements[0].tissue_is_exact = true;
  brain.placements[0].unmatched = {{{5, 6}, {70, 8}, {9, 10.5}}};
  // A part of a larger matrix, whose rows do not follow each other.
  const cv::Mat1f um({2, 4}, {10.4F, 20.6F, 30, 0, 40, 50, 60, 0});
  brain.placements[0].error = {{-5, 0, 210, 160}, um.colRange(0, 3)};
  jetmatch::Run run;
  save(brain, scratch / "out", run);
  const PlacementFile file = read_placement_file(scratch / "out/placement.json");
  const auto [pixel, point] = file.sections.at(0).landmarks.at(0);
  EXPECT_EQ(std::tuple(pixel, point),
            std::tuple(PixelPoint{60.25, 70}, MicronPoint{5600, 3000.5, 4000}));
  EXPECT_EQ(file.sections[0].damage, brain.sections[0].damage);
  const Placement& placement = file.placements[0];
  EXPECT_TRUE(placement.tissue_is_exact);
  EXPECT_EQ(placement.unmatched, brain.placements[0].unmatched);
  EXPECT_EQ(placement.error.area, brain.placements[0].error.area);
  EXPECT_EQ(cv::norm(placement.error.um, cv::Mat1f({2, 3}, {10, 21, 30, 40, 50, 60})), 0);
}

}  // namespace

}  // namespace jetmatch
