#include "jetmatch/registration/springs.h"

#include <algorithm>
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

std::size_t Springs::cheapest(int node, PixelPoint first, jet_math::Places places,
                              std::span<const PixelPoint> nodes, float stiffness, float bound,
                              std::span<float> scratch) const {
  if (kind_ == Strain::kVector) {
    // Several springs pull as one, towards the mean of their wishes.
    const PixelPoint best = relaxed(node, nodes);
    const auto least = static_cast<float>(stiffness * strain(node, best, nodes));
    return jet_math::cheapest(
        places,
        {static_cast<float>(best.x - first.x), static_cast<float>(best.y - first.y),
         stiffness * static_cast<float>(of(node).size())},
        bound - least);
  }
  std::copy_n(places.costs, places.count, scratch.begin());
  for (const Spring& spring : of(node)) {
    const auto other_x = static_cast<float>(nodes[spring.other].x - first.x);
    const auto other_y = static_cast<float>(nodes[spring.other].y - first.y);
    const auto rest_length = static_cast<float>(spring.rest_length);
    for (std::size_t i = 0; i < places.count; ++i) {
      const float dx = places.x[i] - other_x;
      const float dy = places.y[i] - other_y;
      const float stretch = std::sqrt(dx * dx + dy * dy) - rest_length;
      scratch[i] += stiffness * stretch * stretch;
    }
  }
  places.costs = scratch.data();
  return jet_math::cheapest(places, {}, bound);
}

}  // namespace jetmatch
