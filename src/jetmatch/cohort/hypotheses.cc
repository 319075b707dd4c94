#include "jetmatch/cohort/hypotheses.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// All are one family, so that more classes, sides or groups do not bring more false discoveries.
std::vector<RowTest> corrected(std::vector<RowTest> tests) {
  const std::vector<double> q =
      false_discovery_rates(measured(tests, [](const RowTest& test) { return test.comparison.p; }));
  for (std::size_t i = 0; i < tests.size(); ++i) tests[i].q = q[i];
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
    const std::vector<double> a = result.values(result.rows[test.row], test.group_a);
    const std::vector<double> b = result.values(result.rows[test.row], test.group_b);
    test.comparison = compare_groups(a, b);
    if (result.options.permutation && !std::isnan(test.comparison.p))
      test.comparison.p = permutation_p(a, b);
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
      std::vector<double> a;
      std::vector<double> b;
      for (std::size_t i = 0; i < result.animals.size(); ++i) {
        const auto& one = first.amounts[i];
        const auto& other = second.amounts[i];
        if (result.animals[i].row.group != group || !one || !other) continue;
        a.push_back(one->value());
        b.push_back(other->value());
      }
      if (!a.empty()) tests.push_back({row, group, group, compare_pairs(a, b)});
    }
  }
  return corrected(std::move(tests));
}

}  // namespace jetmatch
