#pragma once

#include <limits>
#include <span>
#include <vector>

namespace jetmatch {

// Stands for any figure below that the values do not give.
inline constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();

// With its 95% confidence interval, either end of which may be infinite.
struct Estimate {
  double value = kUnknown;
  double low = kUnknown;
  double high = kUnknown;
};

struct SampleMoments {
  std::size_t n = 0;
  double mean = kUnknown;
  double sd = kUnknown;
};

struct Comparison {
  SampleMoments a;
  SampleMoments b;
  // log2(b.mean / a.mean), with Fieller's interval. Between groups, it leaves out 0 just when p is
  // under 0.05. Between pairs the ratios may form two stretches, and it then spans both.
  Estimate effect;
  // b.mean - a.mean.
  Estimate difference;
  double t = kUnknown;
  double df = kUnknown;
  // Two-sided. There is none with under two values on a side, or if nothing varies within either.
  double p = kUnknown;
};

[[nodiscard]] SampleMoments moments_of(std::span<const double> values);

// Welch's test.
[[nodiscard]] Comparison compare_groups(std::span<const double> a, std::span<const double> b);
// The paired t test, of a[i] with b[i].
[[nodiscard]] Comparison compare_pairs(std::span<const double> a, std::span<const double> b);

// A p that holds far out in the tail too, where many tests take it. There a t test is misled by
// values that chance has put close together, and most by those of a small group. So this allows no
// less than `least_variance` for the difference of the means, and no more degrees of freedom than
// two groups of the smaller size would have.
[[nodiscard]] double cautious_p(const Comparison& comparison, double least_variance);

// Twice the share of the ways to deal the values out again in which Welch's t is as far to its
// side. Beyond 50,000 ways it takes up to that many at random, the same each time. Each side needs
// two values.
[[nodiscard]] double permutation_p(std::span<const double> a, std::span<const double> b);

// Benjamini and Hochberg's q for each p. One that is unknown stays so, and is not counted as a
// test.
[[nodiscard]] std::vector<double> false_discovery_rates(std::span<const double> p);

}  // namespace jetmatch
