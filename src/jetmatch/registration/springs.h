#pragma once

#include <array>
#include <span>
#include <vector>

#include "jetmatch/gabor/jet_math.h"
#include "jetmatch/registration/elastic_match.h"

namespace jetmatch {

// The edges of a lattice, and what it costs to strain them.
class Springs {
 public:
  struct Spring {
    int other;
    // From the other node to this one, when relaxed.
    PixelPoint rest;
    double rest_length;
  };

  Springs(const Lattice& lattice, std::span<const PixelPoint> rest, Strain kind);

  [[nodiscard]] std::span<const Spring> of(int node) const {
    return {springs_[node].data(), counts_[node]};
  }
  [[nodiscard]] std::size_t edges() const { return edges_; }

  // Summed over the edges of `node`, were it at `position`.
  [[nodiscard]] double strain(int node, PixelPoint position,
                              std::span<const PixelPoint> nodes) const {
    double sum = 0;
    for (const Spring& spring : of(node)) {
      const PixelPoint edge = position - nodes[spring.other];
      if (kind_ == Strain::kVector) {
        sum += dot(edge - spring.rest, edge - spring.rest);
      } else {
        const double stretch = length(edge) - spring.rest_length;
        sum += stretch * stretch;
      }
    }
    return sum;
  }
  // Summed over all edges.
  [[nodiscard]] double strain(std::span<const PixelPoint> nodes) const;

  // A position at which the node's edges are strained no more than now; least, for kVector.
  [[nodiscard]] PixelPoint relaxed(int node, std::span<const PixelPoint> nodes) const;

  // The index of the place, measured from `first`, whose cost plus stiffness times the node's
  // strain is least, if that is below `bound`; otherwise their count. `scratch` has room for as
  // many.
  [[nodiscard]] std::size_t cheapest(int node, PixelPoint first, jet_math::Places places,
                                     std::span<const PixelPoint> nodes, float stiffness,
                                     float bound, std::span<float> scratch) const;

 private:
  Strain kind_;
  std::vector<std::array<Spring, 4>> springs_;
  std::vector<std::size_t> counts_;
  std::size_t edges_ = 0;
};

}  // namespace jetmatch
