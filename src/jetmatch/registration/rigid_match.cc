#include "jetmatch/registration/rigid_match.h"

#include <numeric>

#include "jetmatch/registration/search_grid.h"

namespace jetmatch {
namespace {

double total_weight(const Graph& model) {
  return std::accumulate(model.weights.begin(), model.weights.end(), 0.0);
}

double mean_similarity(const Graph& model, const JetField& target,
                       std::span<const PixelPoint> nodes, PixelPoint shift) {
  double sum = 0;
  for (int i = 0; i < model.size(); ++i) {
    if (model.weights[i] > 0) {
      sum += model.weights[i] * target.similarity(model.jet(i), nodes[i] + shift);
    }
  }
  return sum == 0 ? 0 : sum / total_weight(model);
}

Image similarity_surface(const Graph& model, std::span<const PixelPoint> nodes,
                         const SearchGrid& grid) {
  Image surface(grid.side(), grid.side(), 0.0F);
  float* sums = surface[0];
  std::vector<float> of_node(grid.size());
  const double total = total_weight(model);
  for (int i = 0; i < model.size(); ++i) {
    if (model.weights[i] <= 0) continue;
    grid.measure(model.jet(i), nodes[i], of_node);
    const auto share = static_cast<float>(model.weights[i] / total);
    for (std::size_t j = 0; j < of_node.size(); ++j) sums[j] += share * of_node[j];
  }
  return surface;
}

PixelPoint best_shift(const Image& surface, const SearchGrid& grid) {
  const float peak = *std::ranges::max_element(std::span(surface[0], grid.size()));
  PixelPoint best{HUGE_VAL, 0};
  for (int row = 0; row < surface.rows; ++row) {
    for (int column = 0; column < surface.cols; ++column) {
      const PixelPoint shift = grid.step() * PixelPoint{static_cast<double>(column - grid.radius()),
                                                        static_cast<double>(row - grid.radius())};
      if (!(surface(row, column) < peak - kLeastGain) && length(shift) < length(best)) best = shift;
    }
  }
  return best;
}

}  // namespace

RigidMatch slide_graph(const Graph& model, const JetField& target, const Affine2& start,
                       const RigidOptions& options) {
  require_comparable(model, target);
  const std::vector<PixelPoint> nodes = mapped_nodes(model.lattice, start);
  const SearchGrid grid(target, options.reach, options.step);
  RigidMatch match{.surface = similarity_surface(model, nodes, grid),
                   .surface_step = static_cast<double>(grid.step())};
  match.shift = best_shift(match.surface, grid);
  match.similarity = mean_similarity(model, target, nodes, match.shift);

  for (double step = grid.step() / 2.0; step >= options.precision && step > 0; step /= 2) {
    // The way back is known to be worse, so it is not tried.
    PixelPoint back;
    for (bool moved = true; moved;) {
      moved = false;
      for (const PixelPoint direction : kCompass) {
        const PixelPoint shift = match.shift + step * direction;
        if (direction == back || !within_reach(shift, options.reach)) continue;
        const double there = mean_similarity(model, target, nodes, shift);
        if (there > match.similarity + kLeastGain) {
          match.shift = shift;
          match.similarity = there;
          back = -1 * direction;
          moved = true;
        }
      }
    }
  }
  match.map = Affine2::translation(match.shift) * start;
  return match;
}

RigidMatch match_rigid(const Graph& model, const JetField& target, const Affine2& start,
                       const RigidOptions& options) {
  if (turns_or_mirrors(start)) return slide_graph(steered(model, start), target, start, options);
  return slide_graph(model, target, start, options);
}

}  // namespace jetmatch
