#include "jetmatch/cohort/hypotheses.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

using Amounts = std::vector<Amount>;

// What chance in the counts alone adds to the variance of a difference of mean densities.
double counting_variance(const GroupsResult& result, const Amounts& a, const Amounts& b) {
  if (result.quantity != Quantity::kDensity) return 0;
  Amount all;
  double weights = 0;
  for (const Amounts* group : {&a, &b}) {
    for (const Amount& amount : *group) {
      all += amount;
      weights += 1 / (amount.area_mm2 * std::pow(group->size(), 2));
    }
  }
  return all.value() * weights;
}

// All are one family, so that more classes, sides or groups do not bring more false discoveries.
std::vector<RowTest> corrected(std::vector<RowTest> tests) {
  const std::vector<double> q =
      false_discovery_rates(measured(tests, [](const RowTest& test) { return test.comparison.p; }));
  const std::vector<double> cautious_q =
      false_discovery_rates(measured(tests, std::mem_fn(&RowTest::cautious_p)));
  for (std::size_t i = 0; i < tests.size(); ++i) {
    tests[i].q = q[i];
    tests[i].cautious_q = cautious_q[i];
  }
  // A permutation test gives many the same p.
  std::ranges::stable_sort(tests, {}, [](const RowTest& test) {
    const Comparison& found = test.comparison;
    return std::isnan(found.p) ? std::pair(2.0, 0.0) : std::pair(found.p, -std::abs(found.t));
  });
  return tests;
}

}  // namespace

std::vector<RowTest> test_groups(const GroupsResult& result, Run& run) {
  std::vector<RowTest> tests;
  for (std::size_t row = 0; row < result.rows.size(); ++row) {
    for (std::size_t a = 0; a < result.groups.size(); ++a) {
      for (std::size_t b = a + 1; b < result.groups.size(); ++b) tests.push_back({row, a, b});
    }
  }
  run.for_each("Testing", tests.size(), [&](std::size_t i) {
    RowTest& test = tests[i];
    const Amounts a = result.amounts(result.rows[test.row], test.group_a);
    const Amounts b = result.amounts(result.rows[test.row], test.group_b);
    test.comparison = compare_groups(values_of(a), values_of(b));
    if (std::isnan(test.comparison.p)) return;
    if (result.options.permutation) {
      test.cautious_p = test.comparison.p = permutation_p(values_of(a), values_of(b));
    } else {
      test.cautious_p = cautious_p(test.comparison, counting_variance(result, a, b));
    }
  });
  std::erase_if(tests, [](const RowTest& test) {
    return test.comparison.a.n == 0 || test.comparison.b.n == 0;
  });
  return corrected(std::move(tests));
}

std::vector<RowTest> test_sides(const GroupsResult& result) {
  std::vector<RowTest> tests;
  for (std::size_t row = 0; row + 1 < result.rows.size(); ++row) {
    const CohortRow& first = result.rows[row];
    const CohortRow& second = result.rows[row + 1];
    if (first.region != second.region || first.point_class != second.point_class) continue;
    for (std::size_t group = 0; group < result.groups.size(); ++group) {
      Amounts a;
      Amounts b;
      for (std::size_t i = 0; i < result.animals.size(); ++i) {
        const auto& one = first.amounts[i];
        const auto& other = second.amounts[i];
        if (result.animals[i].row.group != group || !one || !other) continue;
        a.push_back(*one);
        b.push_back(*other);
      }
      if (a.empty()) continue;
      const Comparison found = compare_pairs(values_of(a), values_of(b));
      tests.push_back(
          {row, group, group, found, cautious_p(found, counting_variance(result, a, b))});
    }
  }
  return corrected(std::move(tests));
}

}  // namespace jetmatch
