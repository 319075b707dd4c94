#include "jetmatch/series/chain.h"

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"

#include <Eigen/SparseCholesky>

namespace jetmatch {
namespace {

// Neighbours that nothing else ties stay as they are, with this share of the strongest weight.
constexpr double kSlackWeight = 1e-9;
// Widths of the trend (one standard deviation, in sections), widest first.
constexpr std::array kTrendWidths = {12.0, 6.0, 3.0, 1.5};
// A narrower trend must cut the error of prediction to this share, or it is following noise.
constexpr double kWorthwhileError = 0.8;
constexpr int kFewestForTrend = 6;
// In sections: a few damaged ones in a row are then a minority.
constexpr int kNear = 5;

// Row `at` of a straight line through the rows around it, with or without that row itself.
cv::Mat1d local_line(const cv::Mat1d& values, std::span<const double> weights, int at, double width,
                     bool with_own) {
  const int first = std::max(0, at - cvCeil(3 * width));
  const int last = std::min(values.rows - 1, at + cvCeil(3 * width));
  std::vector<double> window;
  std::array<double, 3> moments{};
  for (int i = first; i <= last; ++i) {
    const double offset = i - at;
    const double weight =
        i == at && !with_own ? 0 : weights[i] * std::exp(-offset * offset / (2 * width * width));
    window.push_back(weight);
    moments = {moments[0] + weight, moments[1] + weight * offset,
               moments[2] + weight * offset * offset};
  }
  const double determinant = moments[0] * moments[2] - moments[1] * moments[1];
  cv::Mat1d line(1, values.cols, 0.0);
  for (int i = first; i <= last; ++i) {
    const double share = window[i - first] * (moments[2] - moments[1] * (i - at)) / determinant;
    cv::scaleAdd(values.row(i), share, line, line);
  }
  return line;
}

}  // namespace

cv::Mat1d solve_differences(int sections, std::span<const Tie> ties, const cv::Mat1d& differences) {
  using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  double strongest = 0;
  for (const Tie& tie : ties) strongest = std::max(strongest, tie.weight);
  if (strongest == 0) strongest = 1;
  // Differences leave the level open, so the first section is held and the mean taken off after.
  std::vector<Eigen::Triplet<double>> entries{{0, 0, strongest}};
  const auto add = [&](const Tie& tie) {
    const auto [first, second, weight] = tie;
    entries.insert(entries.end(),
                   {{first, first, weight}, {second, second, weight}, {second, first, -weight}});
  };
  for (int i = 1; i < sections; ++i) add({i - 1, i, kSlackWeight * strongest});
  cv::Mat1d result(sections, differences.cols, 0.0);
  auto x = Rows::Map(result[0], result.rows, result.cols);
  for (int k = 0; k < std::ssize(ties); ++k) {
    add(ties[k]);
    const auto pull = ties[k].weight * Eigen::RowVectorXd::Map(differences[k], differences.cols);
    x.row(ties[k].first) += pull;
    x.row(ties[k].second) -= pull;
  }
  using Sparse = Eigen::SparseMatrix<double>;
  Sparse normal(sections, sections);
  normal.setFromTriplets(entries.begin(), entries.end());
  // In their own order the ties form a band, which leaves nothing to gain by another.
  const Eigen::MatrixXd solved =
      Eigen::SimplicialLDLT<Sparse, Eigen::Lower, Eigen::NaturalOrdering<int>>(normal).solve(
          Eigen::MatrixXd(x));
  x = solved.rowwise() - solved.colwise().mean();
  return result;
}

double usual_near(std::span<const double> values, int at) {
  return middle_of<double>({values.begin() + std::max(0, at - kNear),
                            values.begin() + std::min<int>(values.size(), at + kNear + 1)});
}

cv::Mat1d trend_of(const cv::Mat1d& values, std::span<const double> weights) {
  cv::Mat1d mean(1, values.cols, 0.0);
  double total = 0;
  for (int i = 0; i < values.rows; ++i) {
    mean += weights[i] * values.row(i);
    total += weights[i];
  }
  mean /= total;
  cv::Mat1d trend = cv::repeat(mean, values.rows, 1);
  if (values.rows < kFewestForTrend) return trend;

  const auto error_of = [&](const auto& predict) {
    double sum = 0;
    for (int i = 0; i < values.rows; ++i) sum += weights[i] * cv::norm(values.row(i), predict(i));
    return sum;
  };
  double least = error_of([&](int) { return mean; });
  double best_width = 0;
  for (const double width : kTrendWidths) {
    const double error =
        error_of([&](int i) { return local_line(values, weights, i, width, false); });
    if (error < kWorthwhileError * least) {
      least = error;
      best_width = width;
    }
  }
  for (int i = 0; best_width > 0 && i < values.rows; ++i) {
    local_line(values, weights, i, best_width, true).copyTo(trend.row(i));
  }
  return trend;
}

}  // namespace jetmatch
