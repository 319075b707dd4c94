#include "jetmatch/placement/product.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jetmatch/placement/product.cc"
#include <hwy/foreach_target.h>
// Must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jetmatch::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// A block of the product whose sums all stay in registers.
template <int Rows, int Vectors>
HWY_INLINE void product_block(const Matrix& a, const Matrix& b, int row, int column, Matrix& out) {
  const hn::CappedTag<float, kProductColumns> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  hn::Vec<decltype(d)> sums[Rows][Vectors];
  const float* left[Rows];
  for (int r = 0; r < Rows; ++r) {
    left[r] = a[row + r];
    for (int v = 0; v < Vectors; ++v) sums[r][v] = hn::Zero(d);
  }
  const std::size_t step = b.step1();
  const float* right = b[0] + column;
  for (int k = 0; k < a.cols; ++k, right += step) {
    for (int v = 0; v < Vectors; ++v) {
      const auto values = hn::LoadU(d, right + v * lanes);
      for (int r = 0; r < Rows; ++r) {
        sums[r][v] = hn::MulAdd(hn::Set(d, left[r][k]), values, sums[r][v]);
      }
    }
  }
  for (int r = 0; r < Rows; ++r) {
    for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[r][v], d, out[row + r] + column + v * lanes);
  }
}

template <int Rows>
HWY_INLINE void product_rows(const Matrix& a, const Matrix& b, int row, Matrix& out) {
  const int lanes = static_cast<int>(hn::Lanes(hn::CappedTag<float, kProductColumns>()));
  int column = 0;
  for (; column + 2 * lanes <= b.cols; column += 2 * lanes) {
    product_block<Rows, 2>(a, b, row, column, out);
  }
  if (column < b.cols) product_block<Rows, 1>(a, b, row, column, out);
}

void multiply(const Matrix& a, const Matrix& b, Matrix& out) {
  constexpr int kRows = 6;
  int row = 0;
  for (; row + kRows <= a.rows; row += kRows) product_rows<kRows>(a, b, row, out);
  for (; row < a.rows; ++row) product_rows<1>(a, b, row, out);
}

}  // namespace jetmatch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jetmatch {

HWY_EXPORT(multiply);

Matrix product(const Matrix& a, const Matrix& b) {
  CV_Assert(a.cols == b.rows && b.cols % kProductColumns == 0);
  Matrix out(a.rows, b.cols);
  HWY_DYNAMIC_DISPATCH(multiply)(a, b, out);
  return out;
}

}  // namespace jetmatch
#endif
