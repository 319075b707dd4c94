#include "jetmatch/registration/elastic.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "jetmatch/registration/sheet_kernels.h"

namespace jetmatch {
namespace {

using Values = Eigen::ArrayXf;

// The tolerance of each reweighting, in multiples of the final one.
constexpr std::array kLeniency = {3.0, 1.0};
// Holds nodes that nothing else does.
constexpr float kDamping = 1e-5F;
// Conjugate gradients stop once the residual has fallen to this share, or after so many rounds.
// What they leave is smooth, and the next measurement finds it again.
constexpr float kResidualShare = 0.01F;
constexpr int kMostRounds = 40;

int in_blocks(int count) { return (count + kSheetBlock - 1) / kSheetBlock * kSheetBlock; }

// Nodes are numbered with two blank rows above and below, so that every neighbour exists. The x
// and y of a shift are the two halves of one array.
class Sheet {
 public:
  Sheet(const Lattice& lattice, const Elasticity& elasticity, const Bonds& bonds)
      : columns_(lattice.columns),
        count_(in_blocks(lattice.size())),
        pad_(in_blocks(2 * columns_ + 2)),
        offsets_{0, 1, 2, columns_ - 1, columns_, columns_ + 1, 2 * columns_},
        stitches_(bonds.stitches) {
    for (Values& weights : couplings_) weights = Values::Zero(half());
    const auto bond = [&](const Image& of, int row, int column, bool exists) {
      return !exists ? 0 : (of.empty() ? 1 : of(row, column));
    };
    const auto right = [&](int row, int column) {
      return bond(bonds.right, row, column, column + 1 < columns_ && row < lattice.rows);
    };
    const auto down = [&](int row, int column) {
      return bond(bonds.down, row, column, row + 1 < lattice.rows && column < columns_);
    };
    const auto stretching = static_cast<float>(std::pow(elasticity.stretching, 2));
    const auto bending = static_cast<float>(std::pow(elasticity.bending, 4));
    for (int row = 0, i = pad_; row < lattice.rows; ++row) {
      for (int column = 0; column < columns_; ++column, ++i) {
        const float across = right(row, column);
        const float along = down(row, column);
        add_term<2>(i, stretching * across, {0, 1}, {1, -1});
        add_term<2>(i, stretching * along, {0, columns_}, {1, -1});
        add_term<3>(i, bending * std::min(across, right(row, column + 1)), {0, 1, 2}, {1, -2, 1});
        add_term<3>(i, bending * std::min(along, down(row + 1, column)),
                    {0, columns_, 2 * columns_}, {1, -2, 1});
        const float cell = std::min({across, along, right(row + 1, column), down(row, column + 1)});
        add_term<4>(i, 2 * bending * cell, {0, 1, columns_, columns_ + 1}, {1, -1, -1, 1});
      }
    }
  }

  [[nodiscard]] int half() const { return count_ + 2 * pad_; }
  [[nodiscard]] int index(int node) const { return pad_ + node; }
  [[nodiscard]] Values diagonal() const {
    Values sum = couplings_[0];
    for (const Stitch& stitch : stitches_) {
      for (const int node : {stitch.first, stitch.second})
        sum[index(node)] += static_cast<float>(stitch.firmness);
    }
    return sum;
  }

  // The force with which the sheet resists `shifts`.
  void resist(const Values& shifts, Values& force) const {
    Stencil stencil{offsets_};
    std::ranges::transform(couplings_, stencil.weights.begin(), [](auto& c) { return c.data(); });
    apply_stencil(stencil, shifts.data(), half(), pad_, force.data());
    const auto shift_of = [&](int node) {
      return PixelPoint{shifts[index(node)], shifts[half() + index(node)]};
    };
    const auto add = [&](int node, PixelPoint pull) {
      force[index(node)] += static_cast<float>(pull.x);
      force[half() + index(node)] += static_cast<float>(pull.y);
    };
    for (const auto& [first, second, turn, firmness] : stitches_) {
      const PixelPoint pull = firmness * (turn.linear(shift_of(first)) - shift_of(second));
      add(first, {turn.a11 * pull.x + turn.a21 * pull.y, turn.a12 * pull.x + turn.a22 * pull.y});
      add(second, -1 * pull);
    }
  }

 private:
  // Adds weight x (sum of factor x shift)² over the nodes at `places` from node `i`.
  template <int N>
  void add_term(int i, float weight, std::array<int, N> places, std::array<float, N> factors) {
    for (int a = 0; a < N && weight > 0; ++a) {
      for (int b = a; b < N; ++b) {
        const auto k = std::ranges::find(offsets_, places[b] - places[a]) - offsets_.begin();
        couplings_[k][i + places[a]] += weight * factors[a] * factors[b];
      }
    }
  }

  int columns_;
  int count_;
  int pad_;
  // Between a node and the one that is offsets_[k] after it.
  std::array<int, Stencil::kSize> offsets_;
  std::array<Values, Stencil::kSize> couplings_;
  std::span<const Stitch> stitches_;
};

// A symmetric 2 x 2 matrix for each node.
struct Blocks {
  Values xx;
  Values xy;
  Values yy;

  // Returns the product of `v` and the new sum.
  float add_product(const Values& v, Values& sum) const {
    return add_products({xx.data(), xy.data(), yy.data()}, v.data(), static_cast<int>(xx.size()),
                        sum.data());
  }
};

// Conjugate gradients on (sheet + certainty) step = force, from the `step` given.
void relax(const Sheet& sheet, const Blocks& certainty, const Values& force, Values& step) {
  const Values xx = certainty.xx + sheet.diagonal();
  const Values yy = certainty.yy + sheet.diagonal();
  const Values scale = (xx * yy - certainty.xy.square()).inverse();
  const Blocks compliance{yy * scale, -certainty.xy * scale, xx * scale};
  Values answer = Values::Zero(step.size());
  const auto respond = [&](const Values& v) {
    sheet.resist(v, answer);
    return certainty.add_product(v, answer);
  };
  const auto mix = [&](float a, const Values& x, float b, Values& y) {
    mix_fields(a, x.data(), b, sheet.half(), y.data());
  };
  respond(step);
  Values residual = force - answer;
  Values eased(step.size());
  Values direction = Values::Zero(step.size());
  float before = 1;
  float first = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    eased.setZero();
    const float size = compliance.add_product(residual, eased);
    if (round == 0) first = size;
    if (!(size > kResidualShare * kResidualShare * first)) break;
    mix(1, eased, size / std::exchange(before, size), direction);
    const float length = size / respond(direction);
    mix(length, direction, 1, step);
    mix(-length, answer, 1, residual);
  }
}

}  // namespace

ElasticFit fit_elastic(const Bend& start, std::span<const NodeFlow> flow,
                       const Elasticity& elasticity, const Bonds& bonds,
                       std::span<const NodeFlow> pins) {
  const Lattice& lattice = start.lattice;
  const Sheet sheet(lattice, elasticity, bonds);
  const int half = sheet.half();
  const Values none = Values::Zero(half);
  Values step = Values::Zero(half + half);
  Values shifts = step;
  for (int node = 0; node < std::ssize(start.shifts); ++node) {
    shifts[sheet.index(node)] = static_cast<float>(start.shifts[node].x);
    shifts[half + sheet.index(node)] = static_cast<float>(start.shifts[node].y);
  }
  Values resistance = step;
  sheet.resist(shifts, resistance);

  Bend change{lattice};
  Blocks blocks;
  for (const double leniency : kLeniency) {
    blocks = {none + kDamping, none, none + kDamping};
    Values force = -resistance;
    const auto attach = [&](const NodeFlow& point, double trust) {
      const PixelPoint pull = point.certainty(point.to - point.from);
      for (const auto& [node, share] : lattice.around(point.from)) {
        const int i = sheet.index(node);
        const double weight = trust * share;
        blocks.xx[i] += static_cast<float>(weight * point.certainty.xx);
        blocks.xy[i] += static_cast<float>(weight * point.certainty.xy);
        blocks.yy[i] += static_cast<float>(weight * point.certainty.yy);
        force[i] += static_cast<float>(weight * pull.x);
        force[half + i] += static_cast<float>(weight * pull.y);
      }
    };
    for (const NodeFlow& point : flow) {
      if (!(point.certainty.total() > 0)) continue;
      const PixelPoint miss = point.to - change(point.from);
      attach(point, point.certainty.trust(miss, leniency * elasticity.tolerance));
    }
    for (const NodeFlow& pin : pins) attach(pin, 1);
    relax(sheet, blocks, force, step);
    change.shifts.resize(lattice.size());
    for (int node = 0; node < lattice.size(); ++node)
      change.shifts[node] = {step[sheet.index(node)], step[half + sheet.index(node)]};
  }

  ElasticFit fit{std::move(change)};
  fit.support.reserve(lattice.size());
  for (int node = 0; node < lattice.size(); ++node) {
    const int i = sheet.index(node);
    if (!start.shifts.empty()) fit.bend.shifts[node] = fit.bend.shifts[node] + start.shifts[node];
    fit.support.push_back({blocks.xx[i], blocks.xy[i], blocks.yy[i]});
  }
  return fit;
}

}  // namespace jetmatch
