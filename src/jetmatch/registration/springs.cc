#include "jetmatch/registration/springs.h"

#include <cmath>

namespace jetmatch {

Springs::Springs(const Lattice& lattice, std::span<const PixelPoint> rest, Strain kind)
    : kind_(kind), springs_(lattice.size()), counts_(lattice.size()) {
  const auto join = [&](int a, int b) {
    const PixelPoint edge = rest[a] - rest[b];
    springs_[a][counts_[a]++] = {b, edge, length(edge)};
    springs_[b][counts_[b]++] = {a, -1 * edge, length(edge)};
    ++edges_;
  };
  for (int node = 0; node < lattice.size(); ++node) {
    if (node % lattice.columns > 0) join(node, node - 1);
    if (node >= lattice.columns) join(node, node - lattice.columns);
  }
}

double Springs::strain(std::span<const PixelPoint> nodes) const {
  double both_ends = 0;
  for (int node = 0; node < std::ssize(nodes); ++node)
    both_ends += strain(node, nodes[node], nodes);
  return both_ends / 2;
}

PixelPoint Springs::relaxed(int node, std::span<const PixelPoint> nodes) const {
  if (of(node).empty()) return nodes[node];
  PixelPoint sum;
  for (const Spring& spring : of(node)) {
    const PixelPoint edge = nodes[node] - nodes[spring.other];
    const bool keeps_direction = kind_ == Strain::kLength && length(edge) > 0;
    sum = sum + nodes[spring.other] +
          (keeps_direction ? spring.rest_length / length(edge) * edge : spring.rest);
  }
  return 1.0 / static_cast<double>(of(node).size()) * sum;
}

void Springs::add_costs(int node, PixelPoint first, std::span<const float> x,
                        std::span<const float> y, std::span<const PixelPoint> nodes,
                        float stiffness, std::span<float> costs) const {
  if (kind_ == Strain::kVector) {
    // Several springs pull as one, towards the mean of their wishes.
    const PixelPoint best = relaxed(node, nodes);
    const auto least = static_cast<float>(stiffness * strain(node, best, nodes));
    const auto best_x = static_cast<float>(best.x - first.x);
    const auto best_y = static_cast<float>(best.y - first.y);
    const float pull = stiffness * static_cast<float>(of(node).size());
    for (std::size_t i = 0; i < costs.size(); ++i) {
      costs[i] +=
          least + pull * ((x[i] - best_x) * (x[i] - best_x) + (y[i] - best_y) * (y[i] - best_y));
    }
    return;
  }
  for (const Spring& spring : of(node)) {
    const auto other_x = static_cast<float>(nodes[spring.other].x - first.x);
    const auto other_y = static_cast<float>(nodes[spring.other].y - first.y);
    const auto rest_length = static_cast<float>(spring.rest_length);
    for (std::size_t i = 0; i < costs.size(); ++i) {
      const float dx = x[i] - other_x;
      const float dy = y[i] - other_y;
      const float stretch = std::sqrt(dx * dx + dy * dy) - rest_length;
      costs[i] += stiffness * stretch * stretch;
    }
  }
}

}  // namespace jetmatch
