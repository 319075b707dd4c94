#include "jetmatch/image/resample.h"

#include <gmock/gmock.h>
#include <vector>

namespace jetmatch {
namespace {

TEST(Resampled, MovesEachPieceAndLeavesTheGapEmpty) {
  Image ramp(4, 10);
  for (int x = 0; x < ramp.cols; ++x) ramp.col(x) = x + 1;
  const Piece right{.affine = Affine2::translation({3, 0}),
                    .mask = {{{5, 0}, {10, 0}, {10, 4}, {5, 4}}}};
  const Image torn = resampled(ramp, {}, {{Piece(), right}}, {}, {13, 4}, -1);
  EXPECT_THAT(std::vector<float>(torn.row(2)),
              testing::ElementsAre(1, 2, 3, 4, 5, -1, -1, -1, 6, 7, 8, 9, 10));
}

}  // namespace

}  // namespace jetmatch
