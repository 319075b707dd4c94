// Complex arithmetic on one independent problem in each lane of a vector, and the way into lanes.
// Highway includes this file once for each instruction set, hence the unusual guard.
#if defined(JETMATCH_GABOR_FOLDED_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef JETMATCH_GABOR_FOLDED_LANES_INL_H
#undef JETMATCH_GABOR_FOLDED_LANES_INL_H
#else
#define JETMATCH_GABOR_FOLDED_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <complex>

#include "jetmatch/gabor/folded/plan.h"

HWY_BEFORE_NAMESPACE();
namespace jetmatch::folded::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kMostLanes>;
using Real = hn::Vec<Tag>;
constexpr int kLanes = hn::MaxLanes(Tag());

struct Complex {
  Real re;
  Real im;
};

HWY_INLINE Real all(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Complex zero() { return {all(0), all(0)}; }
HWY_INLINE Complex plus(Complex a, Complex b) { return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)}; }
HWY_INLINE Complex minus(Complex a, Complex b) {
  return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
}
// a + ib and a - ib.
HWY_INLINE Complex plus_i(Complex a, Complex b) {
  return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)};
}
HWY_INLINE Complex minus_i(Complex a, Complex b) {
  return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)};
}
HWY_INLINE Complex scaled(Complex a, Real by) { return {hn::Mul(a.re, by), hn::Mul(a.im, by)}; }
HWY_INLINE Complex plus_scaled(Complex sum, Complex a, Real by) {
  return {hn::MulAdd(a.re, by, sum.re), hn::MulAdd(a.im, by, sum.im)};
}
HWY_INLINE Complex times(Complex a, const std::complex<float>& b) {
  const Real re = all(b.real());
  const Real im = all(b.imag());
  return {hn::NegMulAdd(a.im, im, hn::Mul(a.re, re)), hn::MulAdd(a.re, im, hn::Mul(a.im, re))};
}

using Tile = Real[kLanes];
constexpr Real Complex::*kParts[] = {&Complex::re, &Complex::im};

HWY_INLINE void transpose([[maybe_unused]] Tile& tile) {
#if HWY_TARGET != HWY_SCALAR
  HWY_UNROLL(4)
  for (int round = 1; round < kLanes; round *= 2) {
    Tile dealt;
    HWY_UNROLL(8)
    for (int i = 0; i < kLanes / 2; ++i) {
      dealt[i] = hn::ConcatEven(Tag(), tile[2 * i + 1], tile[2 * i]);
      dealt[i + kLanes / 2] = hn::ConcatOdd(Tag(), tile[2 * i + 1], tile[2 * i]);
    }
    HWY_UNROLL(16)
    for (int i = 0; i < kLanes; ++i) tile[i] = dealt[i];
  }
#endif
}

// Reads a tile of vectors with get(i), and gives the first `count` of its transpose to put(i, v).
template <class Get, class Put>
HWY_INLINE void move_tile(const Get& get, int count, const Put& put) {
  Tile tile;
  HWY_UNROLL(16)
  for (int i = 0; i < kLanes; ++i) tile[i] = get(i);
  transpose(tile);
  HWY_UNROLL(16)
  for (int i = 0; i < kLanes; ++i) {
    if (i < count) put(i, tile[i]);
  }
}

}  // namespace jetmatch::folded::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
