#pragma once

#include <opencv2/core/mat.hpp>

namespace jetmatch {

using Matrix = cv::Mat1f;

// The width of a product is a multiple of this.
inline constexpr int kProductColumns = 16;

// In the best vector instructions that the processor has, which Eigen would fix when it is
// compiled.
[[nodiscard]] Matrix product(const Matrix& a, const Matrix& b);

}  // namespace jetmatch
