#include "jetmatch/results/series_import.h"

#include <gmock/gmock.h>
#include "jetmatch/io/scratch_test.h"
#include "jetmatch/results/brain_folder.h"
#include "jetmatch/results/phantom_brain_test.h"

namespace jetmatch {
namespace {

TEST(ApplySeries, KeepsTissueAndDamageOfAMovedSectionButNotWhatTheFitSaidOfItself) {
  Brain brain = phantom_brain();
  const Contours outline{{{40, 40}, {140, 40}, {140, 100}}};
  brain.sections[0].box = {10, 20, 180, 130};
  brain.sections[0].damage = outline;
  brain.sections[0].landmarks = {{{5, 6}, {1, 2, 3}}};
  brain.placements[0] = {.status = Status::kCheck,
                         .plane = phantom_plane(5600),
                         .tissue = outline,
                         .tissue_is_exact = true,
                         .error = {{0, 0, 180, 130}, cv::Mat1f(1, 1, 40)},
                         .unmatched = outline};
  const Scratch scratch;
  jetmatch::Run run;
  save(brain, scratch / "out", run);
  PlacementFile placed = read_placement_file(scratch / "out/placement.json");
  SeriesFile series = read_series(scratch / "out/quicknii.json");
  series.slices[0].damage = {{{100, 50}, {120, 50}, {120, 70}, {100, 70}}};
  EXPECT_THAT(apply_series(series, phantom(), placed), testing::ElementsAre(0));
  EXPECT_EQ(placed.placements[0].status, Status::kCheck);
  EXPECT_EQ(placed.placements[0].error.at({}), 40);
  EXPECT_EQ(placed.placements[0].unmatched, outline);
  // Marked in the series alone, in both, in the section alone, and in neither.
  const auto damage_at = [&](PixelPoint shift) {
    std::vector<bool> found;
    for (const PixelPoint p : {PixelPoint{100, 35}, {100, 45}, {130, 60}, {80, 35}})
      found.push_back(encloses(placed.sections[0].damage, p + shift));
    return found;
  };
  EXPECT_THAT(damage_at({}), testing::ElementsAre(true, true, true, false));

  series.slices[0].anchoring.value()[1] += 3;
  EXPECT_THAT(apply_series(series, phantom(), placed), testing::ElementsAre(0));
  const Placement& moved = placed.placements[0];
  EXPECT_EQ(moved.tissue, (Contours{{{50, 60}, {150, 60}, {150, 120}}}));
  EXPECT_TRUE(moved.tissue_is_exact && moved.error.um.empty() && moved.unmatched.empty());
  EXPECT_TRUE(placed.sections[0].landmarks.empty() && placed.sections[0].correction.accept == true);
  EXPECT_THAT(damage_at({10, 20}), testing::ElementsAre(true, true, true, false));
}

}  // namespace

}  // namespace jetmatch
