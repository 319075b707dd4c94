#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace jetmatch {

// A cost near some point, to second order in N parameters. The curvature must be positive, and
// need only be roughly right. Its lower triangle is all that is read.
template <int N>
struct Quadratic {
  using Vector = Eigen::Matrix<double, N, 1>;
  using Matrix = Eigen::Matrix<double, N, N>;

  double cost = 0;
  Vector gradient = Vector::Zero();
  Matrix curvature = Matrix::Zero();

  // To the lowest point of this model.
  [[nodiscard]] Vector newton_step() const { return -curvature.ldlt().solve(gradient); }

  // Newton's step, lengthened or shortened by what `cost_after(step)` really is. It never raises
  // the cost, and is zero where nothing lowers it.
  template <class Cost>
  [[nodiscard]] Vector searched_step(const Cost& cost_after) const {
    constexpr double kLongest = 2;
    constexpr double kShortest = 0.05;
    // A length this near to Newton's own is not worth another look.
    constexpr double kNearEnough = 0.15;
    const Vector step = newton_step();
    const double slope = gradient.dot(step);
    if (!(slope < 0)) return Vector::Zero();
    const double after = cost_after(step);
    // The lowest point of the parabola through both costs.
    const double bend = after - cost - slope;
    double length = bend > 0 ? std::clamp(-slope / (2 * bend), kShortest, kLongest) : kLongest;
    if (after < cost) {
      const bool better = std::abs(length - 1) > kNearEnough && cost_after(length * step) < after;
      return better ? length * step : step;
    }
    for (; length >= kShortest; length /= 2) {
      if (cost_after(length * step) < cost) return length * step;
    }
    return Vector::Zero();
  }
};

}  // namespace jetmatch
