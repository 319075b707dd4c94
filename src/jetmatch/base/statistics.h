#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace jetmatch {

// The value below which `fraction` of them lie. Zero if there are none.
[[nodiscard]] inline double quantile_of(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - static_cast<double>(below));
}

[[nodiscard]] inline double median_of(std::vector<double> values) {
  return quantile_of(std::move(values), 0.5);
}

// The median where it must be one of the values: the lower of the middle two. There must be some.
template <class Value>
[[nodiscard]] Value middle_of(std::vector<Value> values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

// A standard deviation that up to a quarter of outliers do not affect.
[[nodiscard]] inline double robust_sd_of(std::vector<double> values) {
  const double middle = median_of(values);
  for (double& value : values) value = std::abs(value - middle);
  // That share of a normal distribution lies within one deviation.
  return quantile_of(std::move(values), 0.683);
}

// The Cauchy loss, on which every robust fit here rests: a miss counts half where its square is
// `allowed`, and ever less beyond.
[[nodiscard]] inline double cauchy_weight(double squared_miss, double allowed) {
  return allowed > 0 ? allowed / (allowed + squared_miss) : 0;
}

// Near zero it is half the squared miss.
[[nodiscard]] inline double cauchy_cost(double squared_miss, double allowed) {
  return allowed > 0 ? allowed / 2 * std::log(static_cast<float>(1 + squared_miss / allowed)) : 0;
}

// The index of sample `i` of `samples` that are spread over `count` items, away from their ends.
[[nodiscard]] constexpr std::size_t spread_index(std::size_t i, std::size_t samples,
                                                 std::size_t count) {
  return (2 * i + 1) * count / (2 * samples);
}

template <class Range, class Measure>
[[nodiscard]] std::vector<double> measured(const Range& items, Measure measure) {
  std::vector<double> values;
  for (const auto& item : items) values.push_back(measure(item));
  return values;
}

}  // namespace jetmatch
