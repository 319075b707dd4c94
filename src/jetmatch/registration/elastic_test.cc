#include "jetmatch/registration/elastic.h"

#include <gmock/gmock.h>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

const Lattice kLattice{{}, {10, 10}, 9, 7};
constexpr Certainty kRound{0.5, 0, 0.5};

template <class Shift>
std::vector<NodeFlow> flow_of(const Shift& shift) {
  std::vector<NodeFlow> flow;
  for (const PixelPoint p : kLattice.nodes()) flow.push_back({p, p + shift(p), kRound});
  return flow;
}

// The energy as it is defined, for one axis, by a dense solver.
cv::Mat1d plain_fit(const cv::Mat1d& wanted, const cv::Mat1d& certainty,
                    const Elasticity& elasticity) {
  const int columns = kLattice.columns;
  cv::Mat1d normal = cv::Mat::diag(certainty);
  const auto add = [&](double weight, std::initializer_list<std::pair<int, double>> terms) {
    for (const auto& [a, of_a] : terms) {
      for (const auto& [b, of_b] : terms) normal(a, b) += weight * of_a * of_b;
    }
  };
  const double stretching = std::pow(elasticity.stretching, 2);
  const double bending = std::pow(elasticity.bending, 4);
  for (int i = 0; i < kLattice.size(); ++i) {
    const int right = columns - 1 - i % columns;
    const int below = kLattice.rows - 1 - i / columns;
    for (const auto& [room, step] : {std::pair{right, 1}, {below, columns}}) {
      if (room > 0) add(stretching, {{i, 1}, {i + step, -1}});
      if (room > 1) add(bending, {{i, 1}, {i + step, -2}, {i + 2 * step, 1}});
    }
    if (right > 0 && below > 0)
      add(2 * bending, {{i, 1}, {i + 1, -1}, {i + columns, -1}, {i + columns + 1, 1}});
  }
  return normal.inv() * cv::Mat1d(certainty.mul(wanted));
}

TEST(FitElastic, FindsTheLeastEnergy) {
  for (int seed = 1; seed <= 10; ++seed) {
    cv::RNG random(seed);
    const Elasticity elasticity{random.uniform(0.1, 1.5), random.uniform(0.3, 1.2), 1e6};
    cv::Mat1d wanted(kLattice.size(), 1);
    cv::Mat1d certainty(kLattice.size(), 1);
    random.fill(wanted, cv::RNG::NORMAL, 0, 2);
    random.fill(certainty, cv::RNG::UNIFORM, 0.05, 1);
    Bend start{kLattice};
    std::vector<NodeFlow> flow;
    for (int i = 0; const PixelPoint p : kLattice.nodes()) {
      const PixelPoint already = start.shifts.emplace_back(PixelPoint{random.gaussian(1), 0});
      flow.push_back(
          {p, p + PixelPoint{wanted(i), -wanted(i)} - already, {certainty(i), 0, certainty(i)}});
      ++i;
    }
    const cv::Mat1d expected = plain_fit(wanted, certainty, elasticity);
    const Bend found = fit_elastic(start, flow, elasticity).bend;
    for (int i = 0; i < kLattice.size(); ++i)
      ASSERT_LT(length(found.shifts[i] - PixelPoint{expected(i), -expected(i)}), 0.02) << seed;
  }
}

TEST(FitElastic, DiscountsAWildNodeButNotAPin) {
  std::vector<NodeFlow> flow = flow_of([](PixelPoint) { return PixelPoint{1, 0}; });
  const PixelPoint middle = flow[31].from;
  flow[31].to = middle + PixelPoint{0, 30};
  EXPECT_LT(length(fit_elastic({kLattice}, flow, {}).bend.shift_at(middle) - PixelPoint{1, 0}),
            0.1);
  const std::array pins = {NodeFlow{middle, middle + PixelPoint{0, 5}, kRound.times(1e4)}};
  EXPECT_LT(
      length(fit_elastic({kLattice}, flow, {}, {}, pins).bend.shift_at(middle) - PixelPoint{0, 5}),
      0.1);
}

TEST(FitElastic, TearsWhereBondsAreCutUnlessStitched) {
  std::vector<NodeFlow> flow = flow_of([](PixelPoint) { return PixelPoint{0, 1}; });
  std::erase_if(flow, [](const NodeFlow& node) { return node.from.x > 45; });
  Bonds bonds{Image(7, 9, 1.0F), Image(7, 9, 1.0F)};
  bonds.right.col(4) = 0;
  const Bend torn = fit_elastic({kLattice}, flow, {}, bonds).bend;
  EXPECT_NEAR(torn.shift_at({40, 30}).y, 1, 0.02);
  EXPECT_NEAR(torn.shift_at({50, 30}).y, 0, 0.02);

  for (int row = 0; row < 7; ++row)
    bonds.stitches.push_back({9 * row + 4, 9 * row + 5, Affine2::rotation(to_radians(90)), 1});
  EXPECT_LT(
      length(fit_elastic({kLattice}, flow, {}, bonds).bend.shift_at({70, 30}) - PixelPoint{-1, 0}),
      0.05);
}

}  // namespace

}  // namespace jetmatch
