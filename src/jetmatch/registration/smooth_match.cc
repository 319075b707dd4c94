#include "jetmatch/registration/smooth_match.h"

#include <algorithm>
#include <array>
#include <cmath>
#include "jetmatch/base/least_squares.h"
#include "jetmatch/gabor/jet_math.h"

namespace jetmatch {
namespace {

using jet_math::kShiftColumns;
using jet_math::kShiftRows;

constexpr int kMargin = kShiftColumns / 2;
constexpr int kMiddleShift = kShiftRows / 2;
// Similarity lost to a quadratic bend of one cell at the rim, times two; and to an affine one.
constexpr double kBendCost = 0.02;
constexpr double kAffineCost = 1e-4;
constexpr int kSteps = 3;
// The cosine's first-order expansion about a typical fit is a sum over nodes.
constexpr float kTypicalCosine = 0.7F;

using ShiftTable = std::array<float, kShiftRows * kShiftColumns>;

// The smooth surface through a table at one shift.
struct Surface {
  float value, dx, dy, dxx, dxy, dyy;
};

// A quadratic B-spline, which unlike linear interpolation does not favour whole shifts.
inline Surface surface_at(const ShiftTable& table, float shift_x, float shift_y) {
  constexpr float kFarthest = kMiddleShift - 0.501F;
  const float x = std::clamp(shift_x, -kFarthest, kFarthest) + kMiddleShift + 0.5F;
  const float y = std::clamp(shift_y, -kFarthest, kFarthest) + kMiddleShift + 0.5F;
  const int column = static_cast<int>(x);
  const int row = static_cast<int>(y);
  const auto spline = [](float before, float here, float after, float t) {
    const float slope = (after - before) / 2;
    const float bend = before - 2 * here + after;
    return std::array{here + slope * t + bend * (t * t / 2 + 0.125F), slope + bend * t, bend};
  };
  std::array<std::array<float, 3>, 3> rows{};
  for (int i = 0; i < 3; ++i) {
    const float* at = &table[(row - 1 + i) * kShiftColumns + column];
    rows[i] = spline(at[-1], at[0], at[1], x - static_cast<float>(column) - 0.5F);
  }
  const auto down = [&](int part) {
    return spline(rows[0][part], rows[1][part], rows[2][part], y - static_cast<float>(row) - 0.5F);
  };
  const auto value = down(0);
  const auto slope = down(1);
  return {value[0], slope[0], value[1], down(2)[0], slope[1], value[2]};
}

// Shifts, in cells, are a polynomial in the node's position: affine, plus a gentle bend. The terms
// of x come first, then those of y.
constexpr int kTerms = 6;
using Terms = Eigen::Matrix<float, kTerms, 1>;
using Cost = Quadratic<2 * kTerms>;
using Shifts = Cost::Vector;

Terms terms_at(PixelPoint in_radii) {
  const auto x = static_cast<float>(in_radii.x);
  const auto y = static_cast<float>(in_radii.y);
  // Less their means over a section, so that a bend does not move it.
  return {1, x, y, x * x - 0.25F, x * y, y * y - 0.25F};
}

// Each node's share of the similarity, at any shifts.
struct Evidence {
  std::vector<ShiftTable> tables;
  std::vector<Terms> terms;

  template <class Visit>
  void visit(const Shifts& shifts, const Visit& each) const {
    const Terms x = shifts.head<kTerms>().cast<float>();
    const Terms y = shifts.tail<kTerms>().cast<float>();
    for (std::size_t n = 0; n < tables.size(); ++n)
      each(n, surface_at(tables[n], x.dot(terms[n]), y.dot(terms[n])));
  }
};

Shifts stiffness(double of_affine) {
  Shifts all;
  for (int i = 0; i < all.size(); ++i) all[i] = i % kTerms < 3 ? of_affine : kBendCost;
  return all;
}

double strain_of(const Shifts& shifts, double of_affine = kAffineCost) {
  return shifts.cwiseAbs2().dot(stiffness(of_affine)) / 2;
}

// Each node's curvature is made that of a peak.
Cost cost_near(const Shifts& shifts, const Evidence& evidence) {
  using Block = Eigen::Matrix<float, kTerms, kTerms>;
  Block xx = Block::Zero(), xy = xx, yy = xx;
  Terms slope_x = Terms::Zero(), slope_y = slope_x;
  Cost here{strain_of(shifts)};
  evidence.visit(shifts, [&](std::size_t n, const Surface& s) {
    const Terms& t = evidence.terms[n];
    const float bend_x = std::max(-s.dxx, 0.0F) + 0.5F * std::abs(s.dx);
    const float bend_y = std::max(-s.dyy, 0.0F) + 0.5F * std::abs(s.dy);
    const float limit = std::min(bend_x, bend_y);
    const Block outer = t * t.transpose();
    xx += bend_x * outer;
    xy += std::clamp(-s.dxy, -limit, limit) * outer;
    yy += bend_y * outer;
    slope_x += s.dx * t;
    slope_y += s.dy * t;
    here.cost -= s.value;
  });
  here.curvature << xx.cast<double>(), xy.cast<double>(), xy.cast<double>(), yy.cast<double>();
  here.curvature.diagonal() += stiffness(kAffineCost);
  here.gradient << -slope_x.cast<double>(), -slope_y.cast<double>();
  here.gradient += stiffness(kAffineCost).cwiseProduct(shifts);
  return here;
}

Shifts best_shifts(const Evidence& evidence) {
  Shifts shifts = Shifts::Zero();
  for (int step = 0; step < kSteps; ++step) {
    shifts += cost_near(shifts, evidence).searched_step([&](const Shifts& change) {
      double cost = strain_of(shifts + change);
      evidence.visit(shifts + change, [&](std::size_t, const Surface& s) { cost -= s.value; });
      return cost;
    });
  }
  return shifts;
}

}  // namespace

SmoothMatcher::SmoothMatcher(const JetField& target, const Image& weights, int node_stride,
                             PixelPoint centre, double radius)
    : channels_(target.channels()),
      stride_(target.stride()),
      cells_per_node_(node_stride / stride_),
      row_step_(target.columns() + 2 * kMargin),
      plane_step_(row_step_ * (target.rows() + 2 * kMargin)),
      centre_(centre),
      radius_(radius),
      planes_(static_cast<std::size_t>(channels_ + 1) * plane_step_) {
  for (int row = 0; row < target.rows(); ++row) {
    for (int column = 0; column < target.columns(); ++column) {
      const float* jet = target.cell(column, row).data();
      float* at = &planes_[(row + kMargin) * row_step_ + column + kMargin];
      for (int j = 0; j < channels_; ++j) at[j * plane_step_] = jet[j];
      at[channels_ * plane_step_] = jet_math::dot(jet, jet, channels_);
    }
  }
  for (int y = 0; y < weights.rows; ++y) {
    for (int x = 0; x < weights.cols; ++x) {
      if (weights(y, x) <= 0) continue;
      const PixelPoint position{x * node_stride + 0.5, y * node_stride + 0.5};
      nodes_.push_back({position - centre, {x, y}, weights(y, x)});
      energy_ += weights(y, x) * planes_[channels_ * plane_step_ + offset_of(nodes_.back())];
    }
  }
}

int SmoothMatcher::offset_of(const Node& node) const {
  return (node.cell.y * cells_per_node_ + kMargin) * row_step_ + node.cell.x * cells_per_node_ +
         kMargin;
}

SmoothMatch SmoothMatcher::match(const JetField& model) const {
  std::vector<float> energies;
  double model_energy = 0;
  for (const Node& node : nodes_) {
    const float* jet = model.cell(node.cell.x, node.cell.y).data();
    model_energy += energies.emplace_back(node.weight * jet_math::dot(jet, jet, channels_));
  }
  SmoothMatch result{.shares = std::vector<float>(nodes_.size())};
  if (model_energy < 1e-6 || energy_ < 1e-6) return result;

  const auto cross_gain = static_cast<float>(1 / std::sqrt(model_energy * energy_));
  Evidence evidence{std::vector<ShiftTable>(nodes_.size())};
  std::vector<float> jet(channels_ + 1);
  for (std::size_t n = 0; n < nodes_.size(); ++n) {
    const Node& node = nodes_[n];
    std::ranges::transform(model.cell(node.cell.x, node.cell.y).first(channels_), jet.begin(),
                           [gain = node.weight * cross_gain](float value) { return gain * value; });
    jet.back() = static_cast<float>(-node.weight * kTypicalCosine / (2 * energy_));
    jet_math::shift_table(jet, &planes_[offset_of(node) - kMiddleShift * (row_step_ + 1)],
                          plane_step_, row_step_, evidence.tables[n].data());
    evidence.terms.push_back(terms_at((1 / radius_) * node.offset));
  }

  const Shifts shifts = best_shifts(evidence);
  const Shifts slopes = stride_ / radius_ * shifts;
  result.map = Affine2::translation(centre_) *
               Affine2{1 + slopes[1],          slopes[2],
                       stride_ * shifts[0],    slopes[kTerms + 1],
                       1 + slopes[kTerms + 2], stride_ * shifts[kTerms]} *
               Affine2::translation(-1 * centre_);
  result.similarity = kTypicalCosine - strain_of(shifts, 0);
  evidence.visit(shifts, [&](std::size_t n, const Surface& s) {
    result.shares[n] =
        s.value - static_cast<float>(kTypicalCosine * energies[n] / (2 * model_energy));
    result.similarity += result.shares[n];
  });
  return result;
}

}  // namespace jetmatch
