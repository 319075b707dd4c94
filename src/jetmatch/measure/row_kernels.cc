#include "jetmatch/measure/row_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jetmatch/measure/row_kernels.cc"
#include <hwy/foreach_target.h>
// This one must come second.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jetmatch::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Calls step(tag, x) for whole vectors, and then for single lanes.
template <class Step>
HWY_INLINE void along(int count, const Step& step) {
  const hn::ScalableTag<float> whole;
  const auto lanes = static_cast<int>(hn::Lanes(whole));
  int x = 0;
  for (; x + lanes <= count; x += lanes) step(whole, x);
  for (; x < count; ++x) step(hn::CappedTag<float, 1>(), x);
}

void weigh(RowPointers rows, const float* weights, int count, float* out) {
  const hn::ScalableTag<float> f;
  const auto lanes = static_cast<int>(hn::Lanes(f));
  int done = 0;
  // Four sums at once, since each must wait for its last step.
  for (; done + 4 * lanes <= count; done += 4 * lanes) {
    auto a = hn::Zero(f);
    auto b = a;
    auto c = a;
    auto d = a;
    const auto at = [&](int vector) HWY_ATTR { return done + vector * lanes; };
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const auto weight = hn::Set(f, weights[k]);
      a = hn::MulAdd(weight, hn::LoadU(f, rows[k] + at(0)), a);
      b = hn::MulAdd(weight, hn::LoadU(f, rows[k] + at(1)), b);
      c = hn::MulAdd(weight, hn::LoadU(f, rows[k] + at(2)), c);
      d = hn::MulAdd(weight, hn::LoadU(f, rows[k] + at(3)), d);
    }
    hn::StoreU(a, f, out + at(0));
    hn::StoreU(b, f, out + at(1));
    hn::StoreU(c, f, out + at(2));
    hn::StoreU(d, f, out + at(3));
  }
  along(count - done, [&](auto tag, int x) HWY_ATTR {
    auto sum = hn::Zero(tag);
    for (std::size_t k = 0; k < rows.size(); ++k)
      sum = hn::MulAdd(hn::Set(tag, weights[k]), hn::LoadU(tag, rows[k] + done + x), sum);
    hn::StoreU(sum, tag, out + done + x);
  });
}

void least(RowPointers rows, int count, float* out) {
  along(count, [&](auto tag, int x) HWY_ATTR {
    auto value = hn::LoadU(tag, rows[0] + x);
    for (const float* row : rows.subspan(1)) value = hn::Min(value, hn::LoadU(tag, row + x));
    hn::StoreU(value, tag, out + x);
  });
}

void greatest(RowPointers rows, int count, float* out) {
  along(count, [&](auto tag, int x) HWY_ATTR {
    auto value = hn::LoadU(tag, rows[0] + x);
    for (const float* row : rows.subspan(1)) value = hn::Max(value, hn::LoadU(tag, row + x));
    hn::StoreU(value, tag, out + x);
  });
}

void taps(const float* line, std::span<const int> starts, std::span<const float> weights,
          float* out) {
  along(static_cast<int>(starts.size()), [&](auto tag, int x) HWY_ATTR {
    const auto index = hn::LoadU(hn::RebindToSigned<decltype(tag)>(), &starts[x]);
    auto sum = hn::LoadU(tag, out + x);
    const float* shifted = line;
    for (std::size_t k = x; k < weights.size(); k += starts.size())
      sum = hn::MulAdd(hn::LoadU(tag, &weights[k]), hn::GatherIndex(tag, shifted++, index), sum);
    hn::StoreU(sum, tag, out + x);
  });
}

void crests_of(const float* row, int count, float lowest, std::vector<int>& crests) {
  along(count, [&](auto tag, int x) HWY_ATTR {
    if (hn::AllFalse(tag, hn::Gt(hn::LoadU(tag, row + x), hn::Set(tag, lowest)))) return;
    for (int i = x; i < x + static_cast<int>(hn::Lanes(tag)); ++i) {
      if (row[i] > lowest && row[i] >= row[i - 1] && row[i] >= row[i + 1]) crests.push_back(i);
    }
  });
}

}  // namespace jetmatch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jetmatch {

HWY_EXPORT(weigh);
HWY_EXPORT(least);
HWY_EXPORT(greatest);
HWY_EXPORT(taps);
HWY_EXPORT(crests_of);

void weigh_rows(RowPointers rows, const float* weights, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(weigh)(rows, weights, count, out);
}

void least_of_rows(RowPointers rows, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(least)(rows, count, out);
}

void greatest_of_rows(RowPointers rows, int count, float* out) {
  HWY_DYNAMIC_DISPATCH(greatest)(rows, count, out);
}

void add_taps(const float* line, std::span<const int> starts, std::span<const float> weights,
              float* out) {
  HWY_DYNAMIC_DISPATCH(taps)(line, starts, weights, out);
}

void find_crests(const float* row, int count, float least, std::vector<int>& crests) {
  crests.clear();
  HWY_DYNAMIC_DISPATCH(crests_of)(row, count, least, crests);
}

}  // namespace jetmatch
#endif
