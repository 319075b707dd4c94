#include "jetmatch/base/least_squares.h"

#include <gmock/gmock.h>
#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Half the squared distance from (3, -2), as a model with a wrong curvature sees it from the
// origin.
Quadratic<2>::Vector step_with_curvature(double curvature) {
  const Quadratic<2>::Vector lowest(3, -2);
  const Quadratic<2> here{lowest.squaredNorm() / 2, -lowest,
                          curvature * Quadratic<2>::Matrix::Identity()};
  return here.searched_step(
      [&](const Quadratic<2>::Vector& step) { return (step - lowest).squaredNorm() / 2; });
}

TEST(LineSearch, MendsACurvatureThatIsTooHighOrTooLow) {
  for (const double curvature : {0.1, 0.6, 1.0, 1.7}) {
    EXPECT_NEAR(step_with_curvature(curvature).x(), 3, 1e-9) << curvature;
  }
}

TEST(LineSearch, StaysWhereNothingLowersTheCost) {
  const Quadratic<2> misled{0, {1, 1}, Quadratic<2>::Matrix::Identity()};
  EXPECT_TRUE(
      misled.searched_step([](const Quadratic<2>::Vector& step) { return step.norm(); }).isZero());
}

TEST(CauchyLoss, ItsWeightIsTheSlopeOfItsCost) {
  for (const double miss : {0.3, 1.0, 4.0}) {
    const auto cost = [](double at) { return cauchy_cost(at * at, 2); };
    EXPECT_NEAR((cost(miss + 0.01) - cost(miss - 0.01)) / 0.02,
                miss * cauchy_weight(miss * miss, 2), 1e-4);
  }
}

}  // namespace

}  // namespace jetmatch
