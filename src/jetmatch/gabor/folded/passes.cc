// The four passes of the transform. Each runs FFTs along one axis, with neighbours along the
// other axis in the lanes of a vector, and transposes tiles on the way to the next.
#include "jetmatch/gabor/folded/passes.h"

#include <algorithm>
#include <cstring>

// Vectors of unknown length cannot be members of a struct; SSSE3 would add only build time.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jetmatch/gabor/folded/passes.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "jetmatch/gabor/folded/fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jetmatch::folded::HWY_NAMESPACE {
namespace {

// Floats. A larger output would only push our own buffers out of the cache.
constexpr std::ptrdiff_t kMostCached = 4 << 20;

int blocks(int count) { return (count + kLanes - 1) / kLanes; }
int bin_count(const Axis& axis) { return static_cast<int>(axis.bins.size()); }

// Floats in a row of the spectrum's real or imaginary parts. Windows read a vector past their end.
std::ptrdiff_t spectrum_pitch(const Plan& plan) { return (blocks(bin_count(plan.x)) + 1) * kLanes; }

// Elements in each of the three lines that a workspace starts with.
std::ptrdiff_t line_length(const Plan& plan) {
  return std::max({plan.x.forward.workspace(), plan.y.forward.workspace(),
                   plan.x.inverse.workspace(), plan.y.inverse.workspace()}) +
         kLanes;
}

int row_floats(const Plan& plan, bool complex) {
  return plan.x.nodes * plan.bank.size() * (complex ? 2 : 1);
}

BufferSizes sizes(const Plan& plan, bool complex) {
  const std::size_t along_x = std::size_t{1} * blocks(bin_count(plan.x)) * plan.y.pixels;
  const std::size_t along_y = std::size_t{1} * blocks(plan.y.nodes_in(0)) * plan.partial_width;
  return {.spectrum = plan.y.bins.size() * 2 * spectrum_pitch(plan),
          .partial = std::max(along_x, along_y) * 2 * kLanes,
          .workspace =
              std::size_t{kLanes} * (6 * line_length(plan) + row_floats(plan, complex) + kLanes)};
}

// Pass 1: two blocks of image rows, as the real and imaginary parts of one, to frequencies along x.
void transform_rows(const Job& job, int task, float* workspace) {
  const Axis& x = job.plan.x;
  const int height = job.plan.y.pixels;
  auto* pixels = reinterpret_cast<Complex*>(workspace);
  Complex* line = pixels + line_length(job.plan);
  // The kernels ignore a constant. Without it rounding is smaller, and a blank image gives zeros.
  const Real level = all(job.image(0, 0));

  for (int half = 0; half < 2; ++half) {
    const float* rows[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      rows[i] = job.image[std::min((2 * task + half) * kLanes + i, height - 1)];
    }
    float narrow[kLanes][kLanes];
    for (int i = 0; x.pixels < kLanes && i < kLanes; ++i) {
      std::fill(std::copy_n(rows[i], x.pixels, narrow[i]), std::end(narrow[i]), 0.0F);
      rows[i] = narrow[i];
    }
    for (int next = 0; next < x.pixels; next += kLanes) {
      const int left = std::max(0, std::min(next, x.pixels - kLanes));
      move_tile([&](int i) { return hn::Sub(hn::LoadU(Tag(), rows[i] + left), level); }, kLanes,
                [&](int i, Real v) { pixels[left + i].*kParts[half] = v; });
    }
  }
  inverse_fft(x.forward, pixels, x.pixel_table, line);

  for (int block = 0; block < blocks(bin_count(x)); ++block) {
    Tile parts[4];
    for (int i = 0; i < kLanes; ++i) {
      const int bin = x.bins[std::min(block * kLanes + i, bin_count(x) - 1)];
      const Complex& here = line[bin];
      const Complex& mirror = line[bin ? x.forward.length - bin : 0];
      parts[0][i] = hn::Add(here.re, mirror.re);
      parts[1][i] = hn::Sub(here.im, mirror.im);
      parts[2][i] = hn::Add(here.im, mirror.im);
      parts[3][i] = hn::Sub(mirror.re, here.re);
    }
    Complex* column = reinterpret_cast<Complex*>(job.partial) + std::ptrdiff_t{block} * height;
    for (int part = 0; part < 4; ++part) {
      const int top = (2 * task + part / 2) * kLanes;
      move_tile([&](int i) { return parts[part][i]; }, height - top,
                [&](int i, Real v) { column[top + i].*kParts[part % 2] = v; });
    }
  }
}

// Pass 2: a block of those frequencies along y, which completes the spectrum.
void transform_columns(const Job& job, int block, float* workspace) {
  const Axis& y = job.plan.y;
  auto* line = reinterpret_cast<Complex*>(workspace);
  inverse_fft(y.forward, reinterpret_cast<Complex*>(job.partial) + std::ptrdiff_t{block} * y.pixels,
              y.pixel_table, line);
  const std::ptrdiff_t pitch = spectrum_pitch(job.plan);
  const bool last = block + 1 == blocks(bin_count(job.plan.x));
  std::ptrdiff_t at = block * kLanes;
  for (const int bin : y.bins) {
    for (const auto part : kParts) {
      hn::Store(line[bin].*part, Tag(), job.spectrum + at);
      if (last) hn::Store(all(0), Tag(), job.spectrum + at + kLanes);
      at += pitch;
    }
  }
}

// Weighs and folds one filter's part of the spectrum, for the block of x slots from `left`.
template <bool kShifted>
void fold(const Job& job, const Filter& filter, int left, Complex* slots) {
  const std::ptrdiff_t pitch = spectrum_pitch(job.plan);
  const float* corner = job.spectrum + 2 * pitch * filter.y.first + filter.x.first;
  const float* y_weights = filter.y.weights.data();
  const auto* shifts = &job.plan.y.shifts[job.sweep * job.plan.y.bins.size() + filter.y.first];
  const int height = filter.y.width;
  const int count = filter.y.slots;
  for (int column = left; column < filter.x.width; column += filter.x.slots) {
    const Real x_weight = hn::LoadU(Tag(), &filter.x.weights[column]);
    for (int slot = 0; slot < count; ++slot) {
      Complex sum = zero();
      for (int row = slot; row < height; row += count) {
        const float* at = corner + 2 * pitch * row + column;
        const Complex value{hn::LoadU(Tag(), at), hn::LoadU(Tag(), at + pitch)};
        sum = plus_scaled(sum, kShifted ? times(value, shifts[row]) : value, all(y_weights[row]));
      }
      slots[slot] =
          column == left ? scaled(sum, x_weight) : plus_scaled(slots[slot], sum, x_weight);
    }
  }
}

// Pass 3: one filter, folded and transformed back along y, at the rows of nodes.
void filter_columns(const Job& job, int index, float* workspace) {
  const Filter& filter = job.plan.filters[index];
  const Axis& y = job.plan.y;
  Complex* slots = reinterpret_cast<Complex*>(workspace) + 1;
  Complex* line = slots + line_length(job.plan);
  const int rows = y.nodes_in(job.sweep);
  slots[kEmptySlot] = zero();
  for (int left = 0; left < filter.x.slots; left += kLanes) {
    (job.sweep == 0 ? fold<false> : fold<true>)(job, filter, left, slots);
    inverse_fft(y.inverse, slots, filter.y.table, line);
    for (int block = 0; block < blocks(rows); ++block) {
      Complex* row = reinterpret_cast<Complex*>(job.partial) +
                     std::ptrdiff_t{block} * job.plan.partial_width + filter.offset + left;
      if (left == 0) row[kEmptySlot] = zero();
      const Complex* top = line + block * kLanes * y.node_step;
      const int last = rows - 1 - block * kLanes;
      const int step = y.node_step;
      for (const auto part : kParts) {
        move_tile([&](int i) { return top[std::min(i, last) * step].*part; }, filter.x.slots - left,
                  [&](int i, Real v) { row[i].*part = v; });
      }
    }
  }
}

// Turns `count` vectors, whose lanes are `rows` rows, into those rows of the output.
void write_rows(const Real* values, int count, int rows, bool past_cache, float* out,
                std::ptrdiff_t pitch) {
  const auto write_tile = [&](int left) {
    move_tile([&](int i) { return values[left + i]; }, rows,
              [&](int i, Real v) { hn::StoreU(v, Tag(), out + i * pitch + left); });
  };
  if (count < kLanes) {
    const auto* lanes = reinterpret_cast<const float*>(values);
    for (int i = 0; i < std::min(rows, kLanes) * count; ++i) {
      out[i / count * pitch + i % count] = lanes[i % count * kLanes + i / count];
    }
    return;
  }
  // Whole tiles start at aligned addresses; one more tile covers each ragged end.
  int left = static_cast<int>(-reinterpret_cast<std::uintptr_t>(out) / sizeof(float) % kLanes);
  if (left > 0) write_tile(0);
  if (past_cache && count % kLanes == 0) {
    for (; left + kLanes <= count; left += kLanes) {
      move_tile([&](int i) { return values[left + i]; }, rows,
                [&](int i, Real v) { hn::Stream(v, Tag(), out + i * pitch + left); });
    }
    hwy::FlushStream();
  }
  for (; left < count; left += kLanes) write_tile(std::min(left, count - kLanes));
}

// Pass 4: a block of rows of nodes, transformed back along x for every filter and made into jets.
void finish_rows(const Job& job, int block, float* workspace) {
  const Plan& plan = job.plan;
  auto* line = reinterpret_cast<Complex*>(workspace);
  Complex* blur = line + line_length(plan);
  Complex* responses = blur + line_length(plan);
  Real* values = &responses->re;
  const Complex* row =
      reinterpret_cast<Complex*>(job.partial) + std::ptrdiff_t{block} * plan.partial_width;
  const std::ptrdiff_t kernels = plan.bank.size();
  const int nodes = plan.x.nodes;
  const int step = plan.x.node_step;

  for (const Filter& filter : plan.filters) {
    const int kernel = filter.kernel;
    inverse_fft(plan.x.inverse, row + filter.offset, filter.x.table,
                kernel == Filter::kBlur ? blur : line);
    if (kernel == Filter::kBlur) continue;
    const bool has_dc = filter.blur_share != 0;
    const Real share = all(-filter.blur_share);
    const bool complex = job.complex;
    for (int node = 0; node < nodes; ++node) {
      Complex v = line[node * step];
      if (has_dc) v = plus_scaled(v, blur[node * step], share);
      if (complex) {
        responses[node * kernels + kernel] = v;
      } else {
        values[node * kernels + kernel] = hn::Sqrt(hn::MulAdd(v.re, v.re, hn::Mul(v.im, v.im)));
      }
    }
  }
  const int count = row_floats(plan, job.complex);
  const std::ptrdiff_t pitch = std::ptrdiff_t{count} * plan.y.sweeps;
  write_rows(values, count, plan.y.nodes_in(job.sweep) - block * kLanes,
             std::ptrdiff_t{count} * plan.y.nodes > kMostCached,
             job.out + std::ptrdiff_t{count} * job.sweep + pitch * block * kLanes, pitch);
}

}  // namespace

const Passes* passes() {
  static constexpr Passes kPasses{
      HWY_TARGET,
      sizes,
      {{[](const Job& job) { return (blocks(job.plan.y.pixels) + 1) / 2; }, transform_rows},
       {[](const Job& job) { return blocks(bin_count(job.plan.x)); }, transform_columns}},
      {{[](const Job& job) { return static_cast<int>(job.plan.filters.size()); }, filter_columns},
       {[](const Job& job) { return blocks(job.plan.y.nodes_in(job.sweep)); }, finish_rows}}};
  return &kPasses;
}

}  // namespace jetmatch::folded::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jetmatch::folded {

HWY_EXPORT(passes);
const Passes& best_passes() { return *HWY_DYNAMIC_DISPATCH(passes)(); }
std::int64_t compiled_targets() { return HWY_TARGETS; }

}  // namespace jetmatch::folded
#endif
