// The inverse FFT, on one independent problem in each lane of a vector.
// Highway includes this file once for each instruction set, hence the unusual guard.
#if defined(JETMATCH_GABOR_FOLDED_FFT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef JETMATCH_GABOR_FOLDED_FFT_INL_H
#undef JETMATCH_GABOR_FOLDED_FFT_INL_H
#else
#define JETMATCH_GABOR_FOLDED_FFT_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "jetmatch/gabor/folded/fft_plan.h"
#include "jetmatch/gabor/folded/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jetmatch::folded::HWY_NAMESPACE {

template <int kRadix>
HWY_INLINE void butterfly(Complex (&v)[kRadix]) {
  if constexpr (kRadix == 2) {
    const Complex difference = minus(v[0], v[1]);
    v[0] = plus(v[0], v[1]);
    v[1] = difference;
  } else if constexpr (kRadix == 4) {
    Complex even[] = {v[0], v[2]};
    Complex odd[] = {v[1], v[3]};
    butterfly(even);
    butterfly(odd);
    v[0] = plus(even[0], odd[0]);
    v[1] = plus_i(even[1], odd[1]);
    v[2] = minus(even[0], odd[0]);
    v[3] = minus_i(even[1], odd[1]);
  } else if constexpr (kRadix == 8) {
    Complex even[] = {v[0], v[2], v[4], v[6]};
    Complex odd[] = {v[1], v[3], v[5], v[7]};
    butterfly(even);
    butterfly(odd);
    constexpr float kRootHalf = std::numbers::sqrt2_v<float> / 2;
    const Complex first = plus_i(odd[1], odd[1]);
    const Complex third = minus_i(odd[3], odd[3]);
    v[0] = plus(even[0], odd[0]);
    v[1] = plus_scaled(even[1], first, all(kRootHalf));
    v[2] = plus_i(even[2], odd[2]);
    v[3] = plus_scaled(even[3], third, all(-kRootHalf));
    v[4] = minus(even[0], odd[0]);
    v[5] = plus_scaled(even[1], first, all(-kRootHalf));
    v[6] = minus_i(even[2], odd[2]);
    v[7] = plus_scaled(even[3], third, all(kRootHalf));
  } else if constexpr (kRadix > 1) {
    // An odd radix: elements r and -r share their cosines and sines, which fold to constants.
    constexpr int kPairs = kRadix / 2;
    constexpr double kAngle = 2 * std::numbers::pi / kRadix;
    const Complex first = v[0];
    Complex sums[kPairs];
    Complex differences[kPairs];
    HWY_UNROLL(4)
    for (int r = 1; r <= kPairs; ++r) {
      sums[r - 1] = plus(v[r], v[kRadix - r]);
      differences[r - 1] = minus(v[r], v[kRadix - r]);
      v[0] = plus(v[0], sums[r - 1]);
    }
    HWY_UNROLL(4)
    for (int k = 1; k <= kPairs; ++k) {
      Complex even = plus_scaled(first, sums[0], all(std::cos(kAngle * k)));
      Complex odd = scaled(differences[0], all(std::sin(kAngle * k)));
      HWY_UNROLL(4)
      for (int r = 2; r <= kPairs; ++r) {
        even = plus_scaled(even, sums[r - 1], all(std::cos(kAngle * k * r)));
        odd = plus_scaled(odd, differences[r - 1], all(std::sin(kAngle * k * r)));
      }
      v[k] = plus_i(even, odd);
      v[kRadix - k] = minus_i(even, odd);
    }
  }
}

// The first stage gathers from `in`; the others work in place.
template <int kRadix>
HWY_NOINLINE void run_stage(const FftPlan::Stage& stage, int length, const Complex* in,
                            const int* table, Complex* out) {
  const std::ptrdiff_t span = stage.span;
  Complex v[kRadix];
  for (const Complex* end = out + length; out < end; out += span * kRadix) {
    if (span == 1) {
      HWY_UNROLL(8)
      for (int r = 0; r < kRadix; ++r) v[r] = in[*table++];
      butterfly(v);
      HWY_UNROLL(8)
      for (int r = 0; r < kRadix; ++r) out[r] = {v[r].re, v[r].im};
      continue;
    }
    const std::complex<float>* twiddle = stage.twiddles.data();
    for (Complex* at = out; at < out + span; ++at) {
      v[0] = at[0];
      HWY_UNROLL(8)
      for (int r = 1; r < kRadix; ++r) v[r] = times(at[r * span], *twiddle++);
      butterfly(v);
      HWY_UNROLL(8)
      for (int r = 0; r < kRadix; ++r) at[r * span] = {v[r].re, v[r].im};
    }
  }
}

inline void run_stages(const FftPlan& plan, const Complex* in, const std::vector<int>& table,
                       Complex* out) {
  constexpr decltype(&run_stage<1>) kByRadix[] = {nullptr,      run_stage<1>, run_stage<2>,
                                                  run_stage<3>, run_stage<4>, run_stage<5>,
                                                  nullptr,      run_stage<7>, run_stage<8>};
  for (const FftPlan::Stage& stage : plan.stages) {
    kByRadix[stage.radix](stage, static_cast<int>(table.size()), in, table.data(), out);
  }
}

// out[k] = sum over n of x[n] exp(2 pi i k n / length), where x[plan.order[i]] is in[table[i]].
inline void inverse_fft(const FftPlan& plan, const Complex* in, const std::vector<int>& table,
                        Complex* out) {
  if (plan.chirp.empty()) return run_stages(plan, in, table, out);
  const int longer = static_cast<int>(plan.chirp_spectrum.size());
  Complex* other = out + longer;
  for (int i = 0; i < longer; ++i) {
    out[i] = i < plan.length ? times(in[table[i]], plan.chirp[i]) : zero();
  }
  run_stages(plan, out, plan.convolution_order, other);
  for (int i = 0; i < longer; ++i) out[i] = times(other[i], plan.chirp_spectrum[i]);
  // A second inverse transform undoes the first, but leaves the result backwards.
  run_stages(plan, out, plan.convolution_order, other);
  for (int i = 0; i < plan.length; ++i) out[i] = times(other[i ? longer - i : 0], plan.chirp[i]);
}

}  // namespace jetmatch::folded::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
