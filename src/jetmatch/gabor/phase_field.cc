#include "jetmatch/gabor/phase_field.h"

#include <algorithm>
#include <limits>
#include <numbers>

// As for the transform.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "jetmatch/gabor/phase_field.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include "jetmatch/gabor/folded/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jetmatch::folded::HWY_NAMESPACE {
namespace {

using Probe = PhaseField::Probe;

constexpr float kPi = std::numbers::pi_v<float>;
// An image's local frequency is never quite the kernel's, so one estimate is up to a tenth off.
// Each further round removes as much of what is left.
constexpr int kRounds = 2;
// Added to the normal equations, as a fraction of their trace, so that a direction with no
// evidence gets no displacement.
constexpr float kRidge = 1e-6F;

struct Shift {
  Real x;
  Real y;
};

// How a probe's response to one kernel compares with the field's.
struct Difference {
  // The product of their magnitudes.
  Real weight;
  // Up to whole turns.
  Real angle;
  Real own_power;
  Real found_power;
};

HWY_INLINE Real power_of(Complex a) { return hn::MulAdd(a.re, a.re, hn::Mul(a.im, a.im)); }

HWY_INLINE Real angle_of(Complex a) {
  const Real x = hn::Abs(a.re);
  const Real y = hn::Abs(a.im);
  const Real longer = hn::Max(hn::Max(x, y), all(std::numeric_limits<float>::min()));
  Real angle = hn::Atan(Tag(), hn::Div(hn::Min(x, y), longer));
  angle = hn::IfThenElse(hn::Gt(y, x), hn::Sub(all(kPi / 2), angle), angle);
  angle = hn::IfThenElse(hn::Lt(a.re, all(0)), hn::Sub(all(kPi), angle), angle);
  return hn::CopySign(angle, a.im);
}

// Deals one jet to each lane.
HWY_NOINLINE void deal(const Response* const (&jets)[kLanes], int kernels, Complex* out) {
  const int count = 2 * kernels;
  const auto floats = [&](int lane) { return reinterpret_cast<const float*>(jets[lane]); };
  if (count < kLanes) {
    for (int i = 0; i < count * kLanes; ++i)
      reinterpret_cast<float*>(out)[i] = floats(i % kLanes)[i / kLanes];
    return;
  }
  for (int next = 0; next < count; next += kLanes) {
    const int left = std::min(next, count - kLanes);
    move_tile([&](int i) { return hn::LoadU(Tag(), floats(i) + left); }, kLanes,
              [&](int i, Real v) { reinterpret_cast<Real*>(out)[left + i] = v; });
  }
}

// A vector's worth of probes at a time.
class Batch {
 public:
  explicit Batch(const PhaseField& field)
      : field_(field),
        kernels_(field.bank().size()),
        memory_(kernels_ * (5 * sizeof(Complex) + sizeof(Difference)) / sizeof(float)),
        own_(reinterpret_cast<Complex*>(memory_.data())),
        corners_(own_ + kernels_),
        differences_(reinterpret_cast<Difference*>(corners_ + 4 * kernels_)) {
    const auto stride = static_cast<float>(field.stride());
    for (int j = 0; j < kernels_; ++j) {
      back_x_.push_back(std::polar(1.0F, -field.carriers().kx(j) * stride));
      back_y_.push_back(std::polar(1.0F, -field.carriers().ky(j) * stride));
    }
  }

  // Takes the first probes and returns how many. Spare lanes repeat the last.
  int take(std::span<const Probe> probes) {
    const int count = static_cast<int>(std::min<std::size_t>(probes.size(), kLanes));
    const Response* jets[kLanes];
    for (int i = 0; i < kLanes; ++i) {
      jets[i] = probes[std::min(i, count - 1)].jet;
      positions_[i] = probes[std::min(i, count - 1)].position;
    }
    deal(jets, kernels_, own_);
    return count;
  }

  [[nodiscard]] PixelPoint position(int lane) const { return positions_[lane]; }

  // Compares the probes, times `gains` and turned by `turn`, with the field where they now lie.
  void measure(std::span<const float> gains, float turn) {
    const auto [fraction, offset] = deal_corners();
    const Shift rest{hn::Sub(all(1), fraction.x), hn::Sub(all(1), fraction.y)};
    for (int j = 0; j < kernels_; ++j) {
      const Complex* corner = corners_ + j;
      const Complex top =
          plus_scaled(scaled(corner[0], rest.x), times(corner[kernels_], back_x_[j]), fraction.x);
      const Complex bottom = plus_scaled(scaled(corner[2 * kernels_], rest.x),
                                         times(corner[3 * kernels_], back_x_[j]), fraction.x);
      const Complex found = plus_scaled(scaled(top, rest.y), times(bottom, back_y_[j]), fraction.y);
      const Complex own = own_[j];
      const Complex cross{hn::MulAdd(own.re, found.re, hn::Mul(own.im, found.im)),
                          hn::MulSub(own.im, found.re, hn::Mul(own.re, found.im))};
      const Real gain = all(gains.empty() ? 1 : gains[j] * gains[j]);
      Difference& out = differences_[j];
      out.own_power = hn::Mul(power_of(own), gain);
      out.found_power = hn::Mul(power_of(found), gain);
      out.weight = hn::Sqrt(hn::Mul(out.own_power, out.found_power));
      // The carrier is advanced from the cell as an angle, which needs no sine.
      out.angle = hn::Add(angle_of(cross), hn::Sub(all(turn), phase(j, offset)));
    }
  }

  // The least-squares displacement. Coarser scales settle the whole turns of the finer.
  [[nodiscard]] Shift displacement() const {
    const Carriers& carriers = field_.carriers();
    Real xx = all(0);
    Real xy = all(0);
    Real yy = all(0);
    Shift pull{all(0), all(0)};
    Shift d = pull;
    for (int end = kernels_; end > 0; end -= carriers.orientations()) {
      for (int j = end - carriers.orientations(); j < end; ++j) {
        const Difference& here = differences_[j];
        const Real turns = hn::Round(hn::Mul(hn::Sub(phase(j, d), here.angle), all(0.5F / kPi)));
        const Real angle = hn::MulAdd(turns, all(2 * kPi), here.angle);
        const Shift k{all(carriers.kx(j)), all(carriers.ky(j))};
        const Shift weighted{hn::Mul(here.weight, k.x), hn::Mul(here.weight, k.y)};
        xx = hn::MulAdd(weighted.x, k.x, xx);
        xy = hn::MulAdd(weighted.x, k.y, xy);
        yy = hn::MulAdd(weighted.y, k.y, yy);
        pull = {hn::MulAdd(weighted.x, angle, pull.x), hn::MulAdd(weighted.y, angle, pull.y)};
      }
      const Real ridge = hn::Mul(all(kRidge), hn::Add(xx, yy));
      const Shift diagonal{hn::Add(xx, ridge), hn::Add(yy, ridge)};
      const Real determinant = hn::MulSub(diagonal.x, diagonal.y, hn::Mul(xy, xy));
      const auto solved = hn::Gt(determinant, all(0));
      const Real x = hn::MulSub(diagonal.y, pull.x, hn::Mul(xy, pull.y));
      const Real y = hn::MulSub(diagonal.x, pull.y, hn::Mul(xy, pull.x));
      d = {hn::IfThenElse(solved, hn::Div(x, determinant), d.x),
           hn::IfThenElse(solved, hn::Div(y, determinant), d.y)};
    }
    return d;
  }

  void move(Shift by) {
    HWY_ALIGN float x[kLanes];
    HWY_ALIGN float y[kLanes];
    hn::Store(by.x, Tag(), x);
    hn::Store(by.y, Tag(), y);
    for (int i = 0; i < kLanes; ++i) positions_[i] = positions_[i] + PixelPoint{x[i], y[i]};
  }

  // Over the kernels from `first` to `end`, `d` from where they were measured.
  void products(int first, int end, Shift d, PhaseField::Products (&out)[kLanes]) const {
    Real sums[] = {all(0), all(0), all(0)};
    for (int j = first; j < end; ++j) {
      const Difference& here = differences_[j];
      sums[0] = hn::MulAdd(here.weight, hn::Cos(Tag(), hn::Sub(here.angle, phase(j, d))), sums[0]);
      sums[1] = hn::Add(sums[1], here.own_power);
      sums[2] = hn::Add(sums[2], here.found_power);
    }
    hn::StoreInterleaved3(sums[0], sums[1], sums[2], Tag(), reinterpret_cast<float*>(out));
  }

 private:
  // Where the probes lie from their top-left cells: in cells, within the field, and in pixels.
  struct Between {
    Shift fraction;
    Shift offset;
  };

  [[nodiscard]] HWY_INLINE Real phase(int j, Shift d) const {
    return hn::MulAdd(all(field_.carriers().kx(j)), d.x,
                      hn::Mul(all(field_.carriers().ky(j)), d.y));
  }

  Between deal_corners() {
    const Response* jets[4][kLanes];
    HWY_ALIGN float parts[4][kLanes];
    const double stride = field_.stride();
    const int last_column = field_.columns() - 1;
    const int last_row = field_.rows() - 1;
    for (int i = 0; i < kLanes; ++i) {
      const auto [x, y] = positions_[i];
      const double across = x > 0 ? std::min<double>(x / stride, last_column) : 0;
      const double down = y > 0 ? std::min<double>(y / stride, last_row) : 0;
      const int column = static_cast<int>(across);
      const int row = static_cast<int>(down);
      for (int corner = 0; corner < 4; ++corner) {
        jets[corner][i] = field_
                              .cell(std::min(column + corner % 2, last_column),
                                    std::min(row + corner / 2, last_row))
                              .data();
      }
      parts[0][i] = static_cast<float>(across - column);
      parts[1][i] = static_cast<float>(down - row);
      parts[2][i] = static_cast<float>(x - stride * column);
      parts[3][i] = static_cast<float>(y - stride * row);
    }
    for (int i = 0; i < 4; ++i) deal(jets[i], kernels_, corners_ + i * kernels_);
    return {{hn::Load(Tag(), parts[0]), hn::Load(Tag(), parts[1])},
            {hn::Load(Tag(), parts[2]), hn::Load(Tag(), parts[3])}};
  }

  const PhaseField& field_;
  int kernels_;
  LargeVector<float> memory_;
  Complex* own_;
  // [corner][kernel]
  Complex* corners_;
  Difference* differences_;
  // For each kernel, the turn of its carrier from a cell back to the one on its left, and above.
  std::vector<Response> back_x_;
  std::vector<Response> back_y_;
  PixelPoint positions_[kLanes];
};

}  // namespace

void follow_probes(const PhaseField& field, std::span<const Probe> probes,
                   std::span<const float> gains, bool negative, PhaseField::Found* out) {
  Batch batch(field);
  PhaseField::Products products[kLanes];
  for (std::size_t first = 0; first < probes.size(); first += kLanes) {
    const int count = batch.take(probes.subspan(first));
    Shift move{all(0), all(0)};
    for (int round = 0; round < kRounds; ++round) {
      batch.measure(gains, negative ? kPi : 0);
      move = batch.displacement();
      batch.move(move);
    }
    batch.products(0, field.bank().size(), move, products);
    for (int i = 0; i < count; ++i)
      out[first + i] = {batch.position(i), static_cast<float>(cosine_of(products[i]))};
  }
}

void compare_probes(const PhaseField& field, std::span<const Probe> probes,
                    PhaseField::Products* out) {
  const Bank& bank = field.bank();
  Batch batch(field);
  PhaseField::Products products[kLanes];
  for (std::size_t first = 0; first < probes.size(); first += kLanes) {
    const int count = batch.take(probes.subspan(first));
    batch.measure({}, 0);
    for (int scale = 0; scale < bank.scales; ++scale) {
      batch.products(scale * bank.orientations, (scale + 1) * bank.orientations, {all(0), all(0)},
                     products);
      for (int i = 0; i < count; ++i) out[(first + i) * bank.scales + scale] = products[i];
    }
  }
}

}  // namespace jetmatch::folded::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jetmatch {
namespace folded {
HWY_EXPORT(follow_probes);
HWY_EXPORT(compare_probes);
}  // namespace folded

PhaseField::PhaseField(const GaborTransform& transform, const Image& image)
    : bank_(transform.bank()),
      carriers_(bank_),
      stride_(transform.stride()),
      columns_(transform.columns()),
      rows_(transform.rows()),
      parts_(2 * transform.output_size()) {
  transform.responses(image, {reinterpret_cast<Response*>(parts_.data()), parts_.size() / 2});
}

std::vector<PhaseField::Found> PhaseField::follow(std::span<const Probe> probes,
                                                  std::span<const float> gains,
                                                  bool negative) const {
  using namespace folded;
  std::vector<Found> found(probes.size());
  HWY_DYNAMIC_DISPATCH(follow_probes)(*this, probes, gains, negative, found.data());
  return found;
}

std::vector<PhaseField::Products> PhaseField::compare(std::span<const Probe> probes) const {
  using namespace folded;
  std::vector<Products> products(probes.size() * bank_.scales);
  HWY_DYNAMIC_DISPATCH(compare_probes)(*this, probes, products.data());
  return products;
}

}  // namespace jetmatch
#endif
