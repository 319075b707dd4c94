#include "jetmatch/gabor/jet_math.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/gabor/carriers.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jetmatch/gabor/jet_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jetmatch::jet_math::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 8>;

HWY_INLINE float inline_dot(const float* a, const float* b, std::size_t size) {
  const Floats d;
  auto sum = hn::Zero(d);
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
    sum = hn::MulAdd(hn::LoadU(d, a + i), hn::LoadU(d, b + i), sum);
  }
  return hn::GetLane(hn::SumOfLanes(d, sum));
}

float vector_dot(const float* a, const float* b, std::size_t size) {
  return inline_dot(a, b, size);
}

void vector_dots(const float* jet, const float* base, const std::size_t* offsets, std::size_t count,
                 std::size_t size, float* out) {
  // Several at once share the jet's loads, and do not wait for each other's sums.
  constexpr std::size_t kAtOnce = 3;
  const Floats d;
  std::size_t i = 0;
  for (; i + kAtOnce <= count; i += kAtOnce) {
    hn::Vec<Floats> sums[kAtOnce];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (std::size_t j = 0; j < size; j += hn::Lanes(d)) {
      const auto values = hn::LoadU(d, jet + j);
      for (std::size_t k = 0; k < kAtOnce; ++k) {
        sums[k] = hn::MulAdd(values, hn::LoadU(d, base + offsets[i + k] + j), sums[k]);
      }
    }
    for (std::size_t k = 0; k < kAtOnce; ++k) out[i + k] = hn::GetLane(hn::SumOfLanes(d, sums[k]));
  }
  for (; i < count; ++i) out[i] = inline_dot(jet, base + offsets[i], size);
}

float vector_cosine(const float* unit_jet, const Blend& blend, std::size_t size) {
  const Floats d;
  auto product = hn::Zero(d);
  auto squares = hn::Zero(d);
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
    auto value = hn::Zero(d);
    for (std::size_t corner = 0; corner < blend.jets.size(); ++corner) {
      value = hn::MulAdd(hn::Set(d, blend.weights[corner]), hn::LoadU(d, blend.jets[corner] + i),
                         value);
    }
    product = hn::MulAdd(value, hn::LoadU(d, unit_jet + i), product);
    squares = hn::MulAdd(value, value, squares);
  }
  return hn::GetLane(hn::SumOfLanes(d, product)) /
         std::sqrt(hn::GetLane(hn::SumOfLanes(d, squares)));
}

void vector_squared_distances(ScaledJets a, ScaledJets b, std::size_t count, std::size_t channels,
                              std::size_t size, float* out) {
  const Floats d;
  for (std::size_t pair = 0; pair < count; ++pair) {
    const float* x = a.jets + pair * size;
    const float* y = b.jets + pair * size;
    // Two equal jets must give exactly zero, also where the compiler fuses a product with a sum.
    const float longer = std::max(a.lengths[pair], b.lengths[pair]);
    const auto x_scale = hn::Set(d, a.lengths[pair] / longer);
    const auto y_scale = hn::Set(d, b.lengths[pair] / longer);
    auto sum = hn::Zero(d);
    for (std::size_t i = 0; i < channels; i += hn::Lanes(d)) {
      const auto difference = hn::IfThenElseZero(
          hn::FirstN(d, channels - i),
          hn::NegMulAdd(y_scale, hn::LoadU(d, y + i), hn::Mul(x_scale, hn::LoadU(d, x + i))));
      sum = hn::MulAdd(difference, difference, sum);
    }
    out[pair] = hn::GetLane(hn::SumOfLanes(d, sum)) * longer * longer;
  }
}

void vector_distance_tile(const float* rows, const float* others, std::size_t size, float* out) {
  const hn::CappedTag<float, kWidestVector> d;
  hn::Vec<decltype(d)> sums[kTileRows * kTileRows];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (std::size_t i = 0; i < size; i += hn::Lanes(d)) {
    HWY_UNROLL(16)
    for (std::size_t pair = 0; pair < kTileRows * kTileRows; ++pair) {
      const auto difference = hn::Sub(hn::LoadU(d, rows + pair / kTileRows * size + i),
                                      hn::LoadU(d, others + pair % kTileRows * size + i));
      sums[pair] = hn::MulAdd(difference, difference, sums[pair]);
    }
  }
  for (const auto& sum : sums) *out++ = hn::GetLane(hn::SumOfLanes(d, sum));
}

std::size_t vector_cheapest(const Places& places, const Pull& pull, float bound) {
  const Floats d;
  const std::size_t whole = places.count - places.count % hn::Lanes(d);
  const auto none = hn::Set(d, static_cast<float>(places.count));
  auto lows = hn::Set(d, bound);
  auto indices = none;
  for (std::size_t i = 0; i < whole; i += hn::Lanes(d)) {
    const auto dx = hn::LoadU(d, places.x + i) - hn::Set(d, pull.x);
    const auto dy = hn::LoadU(d, places.y + i) - hn::Set(d, pull.y);
    const auto costs = hn::MulAdd(hn::Set(d, pull.strength), hn::MulAdd(dx, dx, dy * dy),
                                  hn::LoadU(d, places.costs + i));
    indices = hn::IfThenElse(costs < lows,
                             hn::Set(d, static_cast<float>(static_cast<int>(i))) + hn::Iota(d, 0),
                             indices);
    lows = hn::Min(lows, costs);
  }
  const auto lowest = hn::MinOfLanes(d, lows);
  float least = hn::GetLane(lowest);
  auto best = static_cast<std::size_t>(
      hn::GetLane(hn::MinOfLanes(d, hn::IfThenElse(lows == lowest, indices, none))));
  for (std::size_t i = whole; i < places.count; ++i) {
    const float dx = places.x[i] - pull.x;
    const float dy = places.y[i] - pull.y;
    const float cost = places.costs[i] + pull.strength * (dx * dx + dy * dy);
    if (cost >= least) continue;
    least = cost;
    best = i;
  }
  return best;
}

void vector_add_evened(const float* magnitudes, std::size_t count, std::size_t kernels,
                       std::size_t size, const JetContrast& contrast, float weight, float* sum) {
  constexpr std::size_t kOrientations = JetContrast::kOrientations;
  const Floats d;
  const auto knee = hn::Set(d, contrast.knee);
  const auto root_of_knee = hn::Sqrt(knee);
  const auto centring = hn::Set(d, contrast.centring / kOrientations);
  for (; count-- > 0; magnitudes += kernels, sum += size) {
    HWY_ALIGN KernelValues jet;
    auto squares = hn::Zero(d);
    for (std::size_t scale = 0; scale < kernels; scale += kOrientations) {
      auto total = hn::Zero(d);
      for (std::size_t i = scale; i < scale + kOrientations; i += hn::Lanes(d)) {
        const auto root = hn::Sqrt(hn::LoadU(d, magnitudes + i) + knee) - root_of_knee;
        hn::Store(root, d, &jet[i]);
        total = total + root;
      }
      const auto offset = centring * hn::SumOfLanes(d, total);
      for (std::size_t i = scale; i < scale + kOrientations; i += hn::Lanes(d)) {
        const auto value = hn::Load(d, &jet[i]) - offset;
        hn::Store(value, d, &jet[i]);
        squares = hn::MulAdd(value, value, squares);
      }
    }
    const float factor = weight / std::sqrt(hn::GetLane(hn::SumOfLanes(d, squares)) +
                                            contrast.faint * contrast.faint);
    for (std::size_t i = 0; i < kernels; i += hn::Lanes(d)) {
      hn::StoreU(hn::MulAdd(hn::Set(d, factor), hn::Load(d, &jet[i]), hn::LoadU(d, sum + i)), d,
                 sum + i);
    }
    sum[kernels] += factor * contrast.faint;
  }
}

void vector_shift_table(const float* jet, std::size_t channels, const float* planes, int plane_step,
                        int row_step, float* table) {
  const Floats d;
  for (int column = 0; column < kShiftColumns; column += static_cast<int>(hn::Lanes(d))) {
    hn::Vec<Floats> sums[kShiftRows];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (std::size_t c = 0; c < channels; ++c) {
      const auto value = hn::Set(d, jet[c]);
      const float* plane = planes + c * plane_step + column;
      for (int row = 0; row < kShiftRows; ++row) {
        sums[row] = hn::MulAdd(value, hn::LoadU(d, plane + row * row_step), sums[row]);
      }
    }
    for (int row = 0; row < kShiftRows; ++row) {
      hn::StoreU(sums[row], d, table + row * kShiftColumns + column);
    }
  }
}

}  // namespace jetmatch::jet_math::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jetmatch::jet_math {

HWY_EXPORT(vector_dot);
HWY_EXPORT(vector_dots);
HWY_EXPORT(vector_cosine);
HWY_EXPORT(vector_squared_distances);
HWY_EXPORT(vector_distance_tile);
HWY_EXPORT(vector_cheapest);
HWY_EXPORT(vector_add_evened);
HWY_EXPORT(vector_shift_table);

float dot(const float* a, const float* b, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(vector_dot)(a, b, size);
}

void dots(const float* jet, const float* base, const std::size_t* offsets, std::size_t count,
          std::size_t size, float* out) {
  HWY_DYNAMIC_DISPATCH(vector_dots)(jet, base, offsets, count, size, out);
}

float cosine(const float* unit_jet, const Blend& blend, std::size_t size) {
  return HWY_DYNAMIC_DISPATCH(vector_cosine)(unit_jet, blend, size);
}

void squared_distances(ScaledJets a, ScaledJets b, std::size_t count, std::size_t channels,
                       std::size_t size, float* out) {
  HWY_DYNAMIC_DISPATCH(vector_squared_distances)(a, b, count, channels, size, out);
}

void distance_tile(const float* rows, const float* others, std::size_t size, float* out) {
  HWY_DYNAMIC_DISPATCH(vector_distance_tile)(rows, others, size, out);
}

std::size_t cheapest(const Places& places, const Pull& pull, float bound) {
  return HWY_DYNAMIC_DISPATCH(vector_cheapest)(places, pull, bound);
}

void add_evened(const float* magnitudes, std::size_t count, std::size_t kernels, std::size_t size,
                const JetContrast& contrast, float weight, float* sum) {
  HWY_DYNAMIC_DISPATCH(vector_add_evened)(magnitudes, count, kernels, size, contrast, weight, sum);
}

void shift_table(std::span<const float> jet, const float* planes, int plane_step, int row_step,
                 float* table) {
  HWY_DYNAMIC_DISPATCH(vector_shift_table)
  (jet.data(), jet.size(), planes, plane_step, row_step, table);
}

}  // namespace jetmatch::jet_math
#endif
