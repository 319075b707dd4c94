#include "jetmatch/study/placement.h"

#include <gmock/gmock.h>

namespace jetmatch {
namespace {

ErrorMap two_by_two() { return {{10, 20, 40, 20}, cv::Mat1f({2, 2}, {10, 30, 50, 110})}; }

TEST(ErrorMap, IsBilinearBetweenCentresAndLevelBeyondThem) {
  const ErrorMap error = two_by_two();
  EXPECT_EQ(error.at({20, 25}), 10);
  EXPECT_EQ(error.at({25, 25}), 15);
  EXPECT_EQ(error.at({30, 30}), 50);
  EXPECT_EQ(error.at({900, -900}), 30);
  EXPECT_EQ(ErrorMap().at({0, 0}), std::nullopt);
}

TEST(Placement, KeepsItsErrorsAndUnmatchedTissueInPlaceWhenResized) {
  const Placement larger = resized(
      {.status = Status::kOk, .error = two_by_two(), .unmatched = {{{1, 1}, {5, 1}, {5, 4}}}},
      {100, 50}, {200, 150});
  EXPECT_EQ(larger.error.at({50, 75}), 15);
  EXPECT_EQ(larger.unmatched, (Contours{{{2, 3}, {10, 3}, {10, 12}}}));
}

}  // namespace

}  // namespace jetmatch
