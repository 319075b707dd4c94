#include "jetmatch/measure/comparison.h"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>
#include <random>

namespace jetmatch {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();
constexpr std::size_t kMostDeals = 50'000;
// Once so many lie as far out, p is known to 3% (Besag and Clifford's rule).
constexpr double kEnoughDeals = 1000;
// Values that differ by less than this share of their size differ only by rounding.
constexpr double kRounding = 1e-10;

double variance_of_mean(const SampleMoments& sample) {
  return sample.sd * sample.sd / static_cast<double>(sample.n);
}

// Completes a comparison, given the variance of the difference of its means.
Comparison tested(const SampleMoments& a, const SampleMoments& b, double variance, double df) {
  Comparison result{a, b};
  result.difference.value = b.mean - a.mean;
  const bool has_ratio = a.mean >= 0 && b.mean >= 0;
  if (has_ratio) result.effect.value = std::log2(b.mean / a.mean);
  const double error = std::sqrt(variance);
  if (!(error > kRounding * std::max(std::abs(a.mean), std::abs(b.mean))) || !(df > 0))
    return result;

  const boost::math::students_t student(df);
  result.t = result.difference.value / error;
  result.df = df;
  result.p = 2 * cdf(student, -std::abs(result.t));
  const double reach = quantile(student, 0.975);
  result.difference.low = result.difference.value - reach * error;
  result.difference.high = result.difference.value + reach * error;
  if (!has_ratio) return result;

  // The ratios r at which b - r a is not significant are those where aa r² - 2 ab r + bb <= 0.
  const double covariance = (variance_of_mean(a) + variance_of_mean(b) - variance) / 2;
  const double aa = a.mean * a.mean - reach * reach * variance_of_mean(a);
  const double ab = a.mean * b.mean - reach * reach * covariance;
  const double bb = b.mean * b.mean - reach * reach * variance_of_mean(b);
  const double root = ab + std::sqrt(std::max(ab * ab - aa * bb, 0.0));
  result.effect.low = bb > 0 ? std::log2(bb / root) : -kInfinite;
  result.effect.high = aa > 0 ? std::log2(root / aa) : kInfinite;
  return result;
}

// Welch's t for any way of dealing out the same values.
class Dealer {
 public:
  Dealer(std::span<const double> a, std::span<const double> b)
      : values_(a.begin(), a.end()), size_(a.size()) {
    values_.insert(values_.end(), b.begin(), b.end());
    const double mean = moments_of(values_).mean;
    for (double& value : values_) value -= mean;
    squares_ = std::inner_product(values_.begin(), values_.end(), values_.begin(), 0.0);
  }

  // The first group is the values at the first few of `places`.
  [[nodiscard]] double t(std::span<const std::size_t> places) const {
    double sum = 0;
    double squares = 0;
    for (const std::size_t i : places.first(size_)) {
      sum += values_[i];
      squares += values_[i] * values_[i];
    }
    const auto n = static_cast<double>(size_);
    const double m = static_cast<double>(values_.size()) - n;
    const double variance = (squares - sum * sum / n) / (n * (n - 1)) +
                            (squares_ - squares - sum * sum / m) / (m * (m - 1));
    return (sum / n + sum / m) / std::sqrt(std::max(variance, kRounding * squares_));
  }

 private:
  std::vector<double> values_;
  std::size_t size_;
  double squares_ = 0;
};

// Steps `places`, which rise, to the next choice among `count`. False after the last.
bool next_choice(std::span<std::size_t> places, std::size_t count) {
  for (std::size_t i = places.size(); i-- > 0;) {
    if (places[i] + places.size() - i == count) continue;
    std::iota(places.begin() + static_cast<std::ptrdiff_t>(i), places.end(), places[i] + 1);
    return true;
  }
  return false;
}

}  // namespace

SampleMoments moments_of(std::span<const double> values) {
  SampleMoments sample{values.size()};
  const auto n = static_cast<double>(values.size());
  if (sample.n > 0) sample.mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += (value - sample.mean) * (value - sample.mean);
  if (sample.n > 1) sample.sd = std::sqrt(squares / (n - 1));
  return sample;
}

Comparison compare_groups(std::span<const double> a, std::span<const double> b) {
  const SampleMoments first = moments_of(a);
  const SampleMoments second = moments_of(b);
  const double variance = variance_of_mean(first) + variance_of_mean(second);
  const auto part = [&](const SampleMoments& sample) {
    return std::pow(variance_of_mean(sample) / variance, 2) / (static_cast<double>(sample.n) - 1);
  };
  return tested(first, second, variance, 1 / (part(first) + part(second)));
}

Comparison compare_pairs(std::span<const double> a, std::span<const double> b) {
  std::vector<double> differences(a.size());
  std::ranges::transform(b, a, differences.begin(), std::minus());
  return tested(moments_of(a), moments_of(b), variance_of_mean(moments_of(differences)),
                static_cast<double>(a.size()) - 1);
}

double cautious_p(const Comparison& comparison, double least_variance) {
  if (std::isnan(comparison.p)) return kUnknown;
  const auto smaller = static_cast<double>(std::min(comparison.a.n, comparison.b.n));
  const double t = std::fmin(std::abs(comparison.t),
                             std::abs(comparison.difference.value) / std::sqrt(least_variance));
  return 2 * cdf(boost::math::students_t(std::min(comparison.df, 2 * (smaller - 1))), -t);
}

double permutation_p(std::span<const double> a, std::span<const double> b) {
  if (a.size() > b.size()) std::swap(a, b);
  const Dealer dealer(a, b);
  std::vector<std::size_t> places(a.size() + b.size());
  std::iota(places.begin(), places.end(), 0);
  const double seen = dealer.t(places);
  const double slack = kRounding * std::max(std::abs(seen), 1.0);
  // The deal that was seen is the first.
  double deals = 1;
  double below = 1;
  double above = 1;
  const auto count = [&] {
    const double t = dealer.t(places);
    deals += 1;
    below += t <= seen + slack ? 1 : 0;
    above += t >= seen - slack ? 1 : 0;
  };

  double ways = 1;
  for (std::size_t i = 1; i <= a.size(); ++i)
    ways *= static_cast<double>(b.size() + i) / static_cast<double>(i);
  if (ways <= kMostDeals) {
    while (next_choice(std::span(places).first(a.size()), places.size())) count();
  } else {
    // std::shuffle differs between standard libraries.
    std::mt19937 random(1);
    for (std::size_t deal = 1; deal < kMostDeals && std::min(below, above) < kEnoughDeals; ++deal) {
      for (std::size_t i = 0; i < a.size(); ++i)
        std::swap(places[i], places[i + (std::uint64_t{random()} * (places.size() - i) >> 32)]);
      count();
    }
  }
  return std::min(2 * std::min(below, above) / deals, 1.0);
}

std::vector<double> false_discovery_rates(std::span<const double> p) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < p.size(); ++i) {
    if (!std::isnan(p[i])) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) { return p[i]; });
  std::vector<double> q(p.size(), kUnknown);
  const auto tests = static_cast<double>(order.size());
  double least = 1;
  for (std::size_t rank = order.size(); rank > 0; --rank) {
    const std::size_t i = order[rank - 1];
    q[i] = least = std::min(least, p[i] * tests / static_cast<double>(rank));
  }
  return q;
}

}  // namespace jetmatch
