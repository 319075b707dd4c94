#include "jetmatch/series/chain.h"

#include <gmock/gmock.h>
#include <cmath>
#include <opencv2/core.hpp>
#include <vector>

namespace jetmatch {
namespace {

TEST(Chain, AgreesWithDenseLeastSquares) {
  cv::RNG random(1);
  for (const int sections : {2, 3, 17}) {
    std::vector<Tie> ties;
    for (int span = 1; span <= 3; ++span) {
      for (int i = 0; i + span < sections; ++i)
        ties.push_back({i, i + span, random.uniform(0.1, 5.)});
    }
    const int count = static_cast<int>(ties.size());
    cv::Mat1d differences(count, 2);
    random.fill(differences, cv::RNG::NORMAL, 0, 1);
    cv::Mat1d design(count + 1, sections, 0.0);
    cv::Mat1d wanted(count + 1, 2, 0.0);
    for (int k = 0; k < count; ++k) {
      const double root = std::sqrt(ties[k].weight);
      design(k, ties[k].first) = root;
      design(k, ties[k].second) = -root;
      wanted.row(k) = root * differences.row(k);
    }
    design.row(count) = 1;
    cv::Mat1d expected;
    cv::solve(design, wanted, expected, cv::DECOMP_SVD);
    EXPECT_LT(cv::norm(solve_differences(sections, ties, differences), expected), 1e-6);
  }
}

TEST(Chain, LeavesUntiedSectionsWhereTheyAre) {
  const std::vector<Tie> ties = {{0, 1, 1}, {1, 2, 0}};
  const cv::Mat1d x = solve_differences(3, ties, cv::Mat1d({3.0, 50.0}));
  EXPECT_NEAR(x(0) - x(1), 3, 1e-6);
  EXPECT_NEAR(x(1) - x(2), 0, 1e-6);
}

TEST(Chain, TrendTakesAnatomyAndLeavesDistortion) {
  cv::Mat1d distortion(60, 1);
  cv::RNG(2).fill(distortion, cv::RNG::NORMAL, 0, 1);
  const std::vector<double> weights(60, 1);
  double least = 0;
  double most = 0;
  cv::minMaxLoc(trend_of(distortion, weights), &least, &most);
  EXPECT_EQ(least, most);

  cv::Mat1d anatomy(60, 1);
  for (int i = 0; i < 60; ++i) anatomy(i) = 10 * std::sin(i / 10.0);
  EXPECT_LT(cv::norm(trend_of(anatomy + distortion, weights), anatomy) / std::sqrt(60), 0.7);
}

}  // namespace

}  // namespace jetmatch
