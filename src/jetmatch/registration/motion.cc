#include "jetmatch/registration/motion.h"

#include <algorithm>

#include "jetmatch/base/least_squares.h"

namespace jetmatch {
namespace {

// The tolerance of each reweighting step, in multiples of the final one. Starting wide keeps the
// fit from settling on the few nodes that happen to agree with the start.
constexpr std::array kLeniency = {8.0, 4.0, 2.0, 1.4, 1.0, 1.0};
// Summed certainty below which the nodes say nothing.
constexpr double kLeastEvidence = 0.5;
// Holds a term that the nodes do not fix, such as the turn of a plain disc, where it started.
constexpr double kDamping = 1e-3;

// A shift, then a Shape times the radius of the nodes, so that all are in pixels.
using Terms = Quadratic<6>;

// The distance by which `map` misses half of the flow's weight, in the directions that it fixes.
double median_miss(std::span<const NodeFlow> flow, const Affine2& map) {
  std::vector<std::pair<double, double>> misses;
  double rest = 0;
  for (const auto& [from, to, certainty] : flow) {
    const PixelPoint miss = to - map(from);
    misses.emplace_back(dot(miss, certainty(miss)) / certainty.total(), certainty.total());
    rest += certainty.total() / 2;
  }
  std::ranges::sort(misses);
  for (const auto& [squared, weight] : misses) {
    rest -= weight;
    if (rest <= 0) return std::sqrt(std::max(squared, 0.0));
  }
  return 0;
}

}  // namespace

int free_shape_terms(Model model) {
  constexpr std::array kTerms = {0, 1, 2, 4, 4};
  return kTerms[static_cast<int>(model)];
}

Shape shape_of(const Affine2& map) {
  const Affine2 m = map.determinant() < 0 ? map * Affine2::scaling(-1, 1) : map;
  const double turn = std::atan2(m.a21 - m.a12, m.a11 + m.a22);
  const Affine2 stretch = m * Affine2::rotation(-turn);
  const double mean = (stretch.a11 + stretch.a22) / 2;
  const double wide = (stretch.a11 - stretch.a22) / 2;
  const double spread = std::hypot(wide, stretch.a12);
  const double to_log = spread > 0 ? std::atanh(spread / mean) / spread : 0;
  return {turn, std::log(m.determinant()) / 2, to_log * wide, to_log * stretch.a12};
}

Affine2 map_of(const Shape& shape, PixelPoint centre) {
  const auto [turn, size, wide, diagonal] = shape;
  const double spread = std::hypot(wide, diagonal);
  const double even = std::exp(size) * std::cosh(spread);
  const double odd = spread > 0 ? std::exp(size) * std::sinh(spread) / spread : 0;
  const Affine2 stretch{even + odd * wide, odd * diagonal, 0, odd * diagonal, even - odd * wide, 0};
  return Affine2::translation(centre) * stretch * Affine2::rotation(turn) *
         Affine2::translation(-1 * centre);
}

double Motion::reach_of(const Affine2& change) const {
  const auto [turn, size, wide, diagonal] = shape_of(change);
  return std::hypot(length(change(centre) - centre),
                    radius * std::hypot(turn, size, std::hypot(wide, diagonal)));
}

Motion fit_motion(std::span<const NodeFlow> all_flow, const Affine2& start, Model model,
                  const Tolerance& allowed) {
  std::vector<NodeFlow> flow(all_flow.begin(), all_flow.end());
  std::erase_if(flow, [](const NodeFlow& node) { return !(node.certainty.total() > 0); });
  const double tolerance = std::max(allowed.least, allowed.times_median * median_miss(flow, start));
  const int terms = 2 + free_shape_terms(model);
  Motion motion{.map = start};
  std::vector<double> trust(flow.size());
  for (const double leniency : kLeniency) {
    double evidence = 0;
    double squared_radii = 0;
    PixelPoint moment;
    for (std::size_t i = 0; i < flow.size(); ++i) {
      const auto& [from, to, certainty] = flow[i];
      trust[i] = certainty.trust(to - motion.map(from), leniency * tolerance);
      const double weight = trust[i] * certainty.total();
      evidence += weight;
      moment = moment + weight * from;
      squared_radii += weight * dot(from, from);
    }
    if (evidence < kLeastEvidence) return {.map = start};
    motion.centre = (1 / evidence) * moment;
    motion.radius =
        std::sqrt(std::max(squared_radii / evidence - dot(motion.centre, motion.centre), 1.0));

    const PixelPoint pivot = motion.map(motion.centre);

    Terms here{.curvature = kDamping * evidence * Terms::Matrix::Identity()};
    double squared_misses = 0;
    for (std::size_t i = 0; i < flow.size(); ++i) {
      const auto& [from, to, certainty] = flow[i];
      const PixelPoint miss = to - motion.map(from);
      const auto [x, y] = (1 / motion.radius) * (motion.map(from) - pivot);
      const std::array<PixelPoint, 6> moves = {{{1, 0}, {0, 1}, {-y, x}, {x, y}, {x, -y}, {y, x}}};
      for (int a = 0; a < terms; ++a) {
        const PixelPoint weighted = trust[i] * certainty(moves[a]);
        here.gradient[a] -= dot(weighted, miss);
        for (int b = 0; b <= a; ++b) here.curvature(a, b) += dot(weighted, moves[b]);
      }
      here.cost += certainty.cost(miss, leniency * tolerance);
      squared_misses += trust[i] * dot(miss, certainty(miss));
    }
    const auto moved = [&](const Terms::Vector& step) {
      const Terms::Vector shape = step / motion.radius;
      return Affine2::translation({step[0], step[1]}) *
             map_of({shape[2], shape[3], shape[4], shape[5]}, pivot) * motion.map;
    };
    motion.map = moved(here.searched_step([&](const Terms::Vector& step) {
      const Affine2 map = moved(step);
      double cost = 0;
      for (const auto& [from, to, certainty] : flow)
        cost += certainty.cost(to - map(from), leniency * tolerance);
      return cost;
    }));
    const Terms::Matrix covariance = here.curvature.ldlt().solve(Terms::Matrix::Identity());
    motion.error = std::sqrt(covariance.diagonal().head(terms).sum() * squared_misses / evidence);
  }
  return motion;
}

}  // namespace jetmatch
