#pragma once

#include <opencv2/core/mat.hpp>
#include <span>

namespace jetmatch {

// Two sections of a series that were compared; `first` is before `second`.
struct Tie {
  int first = 0;
  int second = 0;
  double weight = 0;
};

// Values along a series from their differences. Row k of `differences` measures row ties[k].first
// of the result less row ties[k].second. Each column is solved by weighted least squares and has a
// mean of zero. Time is linear in `sections` for ties of bounded length.
[[nodiscard]] cv::Mat1d solve_differences(int sections, std::span<const Tie> ties,
                                          const cv::Mat1d& differences);

// The median of `values` within a few sections of `at`.
[[nodiscard]] double usual_near(std::span<const double> values, int at);

// The part of `values` (a row for each section) that changes smoothly along the series. That is
// anatomy, while cutting and mounting distort each section on its own. How smooth is chosen by how
// well each row is predicted from the others; a short or trendless series gets its mean.
[[nodiscard]] cv::Mat1d trend_of(const cv::Mat1d& values, std::span<const double> weights);

}  // namespace jetmatch
