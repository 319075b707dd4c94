#include "jetmatch/measure/comparison.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <random>

namespace jetmatch {
namespace {

using Values = std::vector<double>;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsNan;

Values some_values(int count) {
  const auto numbers = *rc::gen::container<std::vector<int>>(count, rc::gen::inRange(0, 1000));
  return {numbers.begin(), numbers.end()};
}

RC_GTEST_PROP(Comparison, TheIntervalLeavesOutZeroJustWhenPIsSmall, (bool paired)) {
  const int count = *rc::gen::inRange(2, 9);
  const Values a = some_values(count);
  Values b = some_values(paired ? count : *rc::gen::inRange(2, 9));
  const double shift = *rc::gen::inRange(0, 600);
  for (double& value : b) value += shift;
  const Comparison found = paired ? compare_pairs(a, b) : compare_groups(a, b);
  RC_PRE(!std::isnan(found.p));
  RC_ASSERT(found.effect.low <= found.effect.value);
  RC_ASSERT(found.effect.value <= found.effect.high);
  RC_PRE(!paired || std::isfinite(found.effect.low) || std::isfinite(found.effect.high));
  RC_ASSERT((found.effect.low > 0 || found.effect.high < 0) == (found.p < 0.05));
}

TEST(Comparison, TheIntervalHoldsTheTrueRatioNineteenTimesInTwenty) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(1, 0.2);
  int held = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    Values a(5);
    Values b(7);
    for (double& value : a) value = noise(random);
    for (double& value : b) value = 2 * noise(random);
    const Estimate effect = compare_groups(a, b).effect;
    held += effect.low < 1 && 1 < effect.high ? 1 : 0;
  }
  EXPECT_NEAR(held, 1900, 30);
}

TEST(Comparison, WhatCannotBeTestedHasNoP) {
  EXPECT_THAT(compare_groups(Values{1}, Values{2, 3}).p, IsNan());
  EXPECT_THAT(compare_groups(Values{0.1, 0.1, 0.1}, Values{0.7, 0.7, 0.7}).p, IsNan());
  EXPECT_THAT(compare_groups(Values{0, 0}, Values{0, 0}).effect.value, IsNan());
  EXPECT_THAT(compare_groups(Values{-1, -2}, Values{-4, -5}).effect.value, IsNan());
  const Comparison from_nothing = compare_groups(Values{0, 0, 0}, Values{5, 6, 7});
  EXPECT_EQ(from_nothing.effect.value, INFINITY);
  EXPECT_LT(from_nothing.p, 0.05);
}

TEST(Comparison, CautionCostsNothingWithEqualGroupsThatVaryEnough) {
  const Comparison found = compare_groups(Values{1, 2, 3}, Values{7, 9, 12});
  EXPECT_DOUBLE_EQ(cautious_p(found, 0.5), found.p);
}

TEST(Comparison, CautionDoubtsValuesThatLieTooClose) {
  // With 2 degrees of freedom, p is 1 - t / sqrt(2 + t²).
  const Comparison found = compare_groups(Values{1, 1.001}, Values{3.9995, 4.0005, 4.0015, 4.0005});
  EXPECT_LT(found.p, 1e-6);
  EXPECT_NEAR(cautious_p(found, 4), 1 - 1.5 / std::sqrt(2 + 1.5 * 1.5), 1e-9);
}

TEST(Comparison, RandomDealsApproachTheExactShare) {
  // With values of 0 and 1 the share is hypergeometric: 9 or more of the 12 ones among 12 of 24.
  Values a(12, 0);
  Values b(12, 1);
  for (int i = 0; i < 3; ++i) std::swap(a[i], b[i]);
  EXPECT_NEAR(permutation_p(a, b), 2.0 * (220 * 220 + 66 * 66 + 12 * 12 + 1) / 2'704'156, 0.004);
}

TEST(Comparison, UnknownPsAreNotTests) {
  EXPECT_THAT(false_discovery_rates(Values{0.04, kUnknown, 0.01, 0.045}),
              ElementsAre(DoubleNear(0.045, 1e-12), IsNan(), DoubleNear(0.03, 1e-12),
                          DoubleNear(0.045, 1e-12)));
}

}  // namespace
}  // namespace jetmatch
