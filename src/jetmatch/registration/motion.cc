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

using Column = Eigen::ArrayXf;

// The nodes that have any certainty, in columns of floats, so that each step runs in vectors.
class Nodes {
 public:
  explicit Nodes(std::span<const NodeFlow> flow) {
    const auto counts = [](const NodeFlow& node) { return node.certainty.total() > 0; };
    const Eigen::Index count = std::ranges::count_if(flow, counts);
    const std::array columns = {&x_, &y_, &to_x_, &to_y_, &xx_, &xy_, &yy_};
    for (Column* column : columns) column->resize(count);
    for (Eigen::Index i = 0; const NodeFlow& node : flow) {
      if (!counts(node)) continue;
      const auto& [from, to, c] = node;
      const std::array values = {from.x, from.y, to.x, to.y, c.xx, c.xy, c.yy};
      for (std::size_t k = 0; k < values.size(); ++k)
        (*columns[k])[i] = static_cast<float>(values[k]);
      ++i;
    }
    total_ = xx_ + yy_;
  }

  // The distance by which `map` misses half of the weight, in the directions that it fixes.
  double median_miss(const Affine2& map) {
    measure(map);
    std::vector<std::pair<float, float>> misses(total_.size());
    for (Eigen::Index i = 0; i < total_.size(); ++i) misses[i] = {squared_[i], total_[i]};
    double rest = total_.sum() / 2;
    std::span left(misses);
    while (left.size() > 1) {
      const std::span lower = left.first(left.size() / 2);
      std::ranges::nth_element(left, lower.end(), {}, &std::pair<float, float>::first);
      double weight = 0;
      for (const auto& miss : lower) weight += miss.second;
      left = weight >= rest ? lower : left.subspan(lower.size());
      if (weight < rest) rest -= weight;
    }
    return left.empty() ? 0 : std::sqrt(std::max(left.front().first, 0.0F));
  }

  // The sum of Certainty::cost.
  double cost(const Affine2& map, double tolerance) {
    measure(map);
    const auto allowed = static_cast<float>(tolerance * tolerance);
    return allowed / 2 * (total_ * (1 + squared_ * (1 / allowed)).log()).sum();
  }

  // Gives each node its Certainty::trust under the map whose cost was last asked for, and sets the
  // centre and radius of `motion`. Returns the summed weight.
  double weigh(double tolerance, Motion& motion) {
    const auto allowed = static_cast<float>(tolerance * tolerance);
    trust_ = allowed / (allowed + squared_);
    const auto weight = trust_ * total_;
    const float evidence = weight.sum();
    const float x = (weight * x_).sum() / evidence;
    const float y = (weight * y_).sum() / evidence;
    const float spread = (weight * ((x_ - x).square() + (y_ - y).square())).sum() / evidence;
    motion.centre = {x, y};
    motion.radius = std::sqrt(std::max(spread, 1.0F));
    return evidence;
  }

  [[nodiscard]] double squared_misses() const { return (trust_ * total_ * squared_).sum(); }

  // The weighed misses to second order in the first `terms`.
  Terms expanded(const Motion& motion, int terms) {
    // Sums are taken for a shift that is any linear function of (1, u, v), and then combined.
    const Affine2 to_arm = Affine2::scaling(1 / motion.radius, 1 / motion.radius) *
                           Affine2::translation(-1 * motion.map(motion.centre)) * motion.map;
    apply(to_arm, u_, v_);
    const auto first_moments = [&](const auto& values) {
      scratch_ = trust_ * values;
      return Eigen::Vector3d(scratch_.sum(), (scratch_ * u_).sum(), (scratch_ * v_).sum());
    };
    const auto second_moments = [&](const Column& values) {
      const Eigen::Vector3d first = first_moments(values);
      const double uv = (scratch_ * u_ * v_).sum();
      return Eigen::Matrix3d{{first[0], first[1], first[2]},
                             {first[1], (scratch_ * u_.square()).sum(), uv},
                             {first[2], uv, (scratch_ * v_.square()).sum()}};
    };
    Terms::Vector pull;
    pull.head<3>() = first_moments(xx_ * miss_x_ + xy_ * miss_y_);
    pull.tail<3>() = first_moments(xy_ * miss_x_ + yy_ * miss_y_);
    Terms::Matrix moments;
    moments.topLeftCorner<3, 3>() = second_moments(xx_);
    moments.topRightCorner<3, 3>() = moments.bottomLeftCorner<3, 3>() = second_moments(xy_);
    moments.bottomRightCorner<3, 3>() = second_moments(yy_);
    // A row for each term: how it moves a node along x, then along y.
    Terms::Matrix moves{{1, 0, 0, 0, 0, 0}, {0, 0, 0, 1, 0, 0},  {0, 0, -1, 0, 1, 0},
                        {0, 1, 0, 0, 0, 1}, {0, 1, 0, 0, 0, -1}, {0, 0, 1, 0, 1, 0}};
    moves.bottomRows(moves.rows() - terms).setZero();
    return {.gradient = -moves * pull, .curvature = moves * moments * moves.transpose()};
  }

 private:
  void apply(const Affine2& map, Column& x, Column& y) const {
    const auto single = [](double value) { return static_cast<float>(value); };
    x = single(map.a11) * x_ + single(map.a12) * y_ + single(map.tx);
    y = single(map.a21) * x_ + single(map.a22) * y_ + single(map.ty);
  }

  void measure(const Affine2& map) {
    apply(map, miss_x_, miss_y_);
    miss_x_ = to_x_ - miss_x_;
    miss_y_ = to_y_ - miss_y_;
    squared_ = (miss_x_ * (xx_ * miss_x_ + 2 * xy_ * miss_y_) + yy_ * miss_y_.square()) / total_;
  }

  Column x_, y_, to_x_, to_y_;
  Column xx_, xy_, yy_, total_;
  // Under the last map. `squared_` counts only the directions that a node fixes.
  Column miss_x_, miss_y_, squared_;
  Column trust_, u_, v_, scratch_;
};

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

Motion fit_motion(std::span<const NodeFlow> flow, const Affine2& start, Model model,
                  const Tolerance& allowed) {
  Nodes nodes(flow);
  const double tolerance = std::max(allowed.least, allowed.times_median * nodes.median_miss(start));
  const int terms = 2 + free_shape_terms(model);
  Motion motion{.map = start};
  for (const double leniency : kLeniency) {
    const double cost = nodes.cost(motion.map, leniency * tolerance);
    const double evidence = nodes.weigh(leniency * tolerance, motion);
    if (!(evidence >= kLeastEvidence)) return {.map = start};
    const double squared_misses = nodes.squared_misses();
    Terms here = nodes.expanded(motion, terms);
    here.cost = cost;
    here.curvature.diagonal().array() += kDamping * evidence;

    const PixelPoint pivot = motion.map(motion.centre);
    const auto moved = [&](const Terms::Vector& step) {
      const Terms::Vector shape = step / motion.radius;
      return Affine2::translation({step[0], step[1]}) *
             map_of({shape[2], shape[3], shape[4], shape[5]}, pivot) * motion.map;
    };
    motion.map = moved(here.searched_step(
        [&](const Terms::Vector& step) { return nodes.cost(moved(step), leniency * tolerance); }));
    const Terms::Matrix covariance = here.curvature.ldlt().solve(Terms::Matrix::Identity());
    motion.error = std::sqrt(covariance.diagonal().head(terms).sum() * squared_misses / evidence);
  }
  return motion;
}

}  // namespace jetmatch
