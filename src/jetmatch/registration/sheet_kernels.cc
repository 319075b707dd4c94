#include "jetmatch/registration/sheet_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jetmatch/registration/sheet_kernels.cc"
#include <hwy/foreach_target.h>
// This one must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jetmatch::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using NodeFloats = hn::CappedTag<float, kSheetBlock>;

void vector_stencil(const Stencil& given, const float* field, int half, int margin, float* result) {
  const NodeFloats f;
  // A copy, which no store can alter.
  const Stencil stencil = given;
  for (int i = margin; i < half - margin; i += static_cast<int>(hn::Lanes(f))) {
    auto x = hn::Zero(f);
    auto y = x;
    const auto add = [&](const float* weights, int node) HWY_ATTR {
      const auto weight = hn::LoadU(f, weights);
      x = hn::MulAdd(weight, hn::LoadU(f, field + node), x);
      y = hn::MulAdd(weight, hn::LoadU(f, field + half + node), y);
    };
    add(stencil.weights[0] + i, i);
    for (int k = 1; k < Stencil::kSize; ++k) {
      const int offset = stencil.offsets[k];
      add(stencil.weights[k] + i, i + offset);
      add(stencil.weights[k] + i - offset, i - offset);
    }
    hn::StoreU(x, f, result + i);
    hn::StoreU(y, f, result + half + i);
  }
}

float vector_products(const NodeMatrices& matrices, const float* field, int half, float* sum) {
  const NodeFloats f;
  const auto [xx, xy, yy] = matrices;
  auto product = hn::Zero(f);
  for (int i = 0; i < half; i += static_cast<int>(hn::Lanes(f))) {
    const auto x = hn::LoadU(f, field + i);
    const auto y = hn::LoadU(f, field + half + i);
    const auto across = hn::LoadU(f, xy + i);
    const auto sum_x =
        hn::MulAdd(hn::LoadU(f, xx + i), x, hn::MulAdd(across, y, hn::LoadU(f, sum + i)));
    const auto sum_y =
        hn::MulAdd(hn::LoadU(f, yy + i), y, hn::MulAdd(across, x, hn::LoadU(f, sum + half + i)));
    hn::StoreU(sum_x, f, sum + i);
    hn::StoreU(sum_y, f, sum + half + i);
    product = hn::Add(product, hn::MulAdd(x, sum_x, hn::Mul(y, sum_y)));
  }
  return hn::GetLane(hn::SumOfLanes(f, product));
}

void vector_mix(float a, const float* x, float b, int half, float* y) {
  const NodeFloats f;
  for (int i = 0; i < 2 * half; i += static_cast<int>(hn::Lanes(f))) {
    const auto kept = hn::Mul(hn::Set(f, b), hn::LoadU(f, y + i));
    hn::StoreU(hn::MulAdd(hn::Set(f, a), hn::LoadU(f, x + i), kept), f, y + i);
  }
}

}  // namespace jetmatch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jetmatch {

HWY_EXPORT(vector_stencil);
HWY_EXPORT(vector_products);
HWY_EXPORT(vector_mix);

void apply_stencil(const Stencil& stencil, const float* field, int half, int margin,
                   float* result) {
  HWY_DYNAMIC_DISPATCH(vector_stencil)(stencil, field, half, margin, result);
}

float add_products(const NodeMatrices& matrices, const float* field, int half, float* sum) {
  return HWY_DYNAMIC_DISPATCH(vector_products)(matrices, field, half, sum);
}

void mix_fields(float a, const float* x, float b, int half, float* y) {
  HWY_DYNAMIC_DISPATCH(vector_mix)(a, x, b, half, y);
}

}  // namespace jetmatch
#endif
