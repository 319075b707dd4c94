#include "jetmatch/stacking/join.h"

#include <gmock/gmock.h>

namespace jetmatch::serial {
namespace {

// Two ways to lay sections that in truth lie alike, with the evidence for each.
std::vector<Overlay> ways(double upright, double half_turned) {
  return {{Affine2::rotation(std::numbers::pi), 0.5, half_turned}, {{}, 0.5, upright}};
}

TEST(JoinSections, BridgesOutvoteAMisleadingStep) {
  const std::vector<Overlay> clear = ways(8, 0);
  const std::vector<Overlay> misleading = ways(7, 8);
  const std::vector<Joint> joints = {
      {0, 1, clear}, {1, 2, misleading}, {2, 3, clear}, {0, 2, clear}, {1, 3, clear}};
  const Joined joined = join_sections(std::vector<Piece>(4), joints);
  EXPECT_THAT(joined.blocks, testing::Each(joined.blocks[0]));
  for (const Piece& pose : joined.poses) EXPECT_NEAR(pose.affine.a11, 1, 1e-9);
}

TEST(JoinSections, ACloseCallPartsTheBlocks) {
  const std::vector<Overlay> clear = ways(8, 0);
  const std::vector<Overlay> close = ways(7, 8);
  const std::vector<Joint> joints = {{0, 1, clear}, {1, 2, close}, {2, 3, clear}};
  const Joined joined = join_sections(std::vector<Piece>(4), joints);
  EXPECT_THAT(joined.blocks, testing::ElementsAre(0, 0, 2, 2));
  EXPECT_NEAR(joined.poses[3].affine.a11, -1, 1e-9);
}

}  // namespace
}  // namespace jetmatch::serial
