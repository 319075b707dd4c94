#pragma once

#include <span>
#include <vector>

#include "jetmatch/registration/graph.h"

#include "jetmatch/base/statistics.h"

namespace jetmatch {

class PhaseField;

// How sure a shift is in each direction: a symmetric matrix. A straight edge fixes only one.
struct Certainty {
  double xx = 0;
  double xy = 0;
  double yy = 0;

  [[nodiscard]] double total() const { return xx + yy; }
  // 0 for a straight edge, 1 for a spot or a corner.
  [[nodiscard]] double roundness() const {
    return total() > 0 ? 4 * (xx * yy - xy * xy) / (total() * total()) : 0;
  }
  [[nodiscard]] Certainty times(double factor) const {
    return {factor * xx, factor * xy, factor * yy};
  }
  [[nodiscard]] PixelPoint operator()(PixelPoint d) const {
    return {xx * d.x + xy * d.y, xy * d.x + yy * d.y};
  }
  // The share of its weight that a shift keeps when a fit misses it by `miss`: a Cauchy loss that
  // halves at `tolerance` pixels and ignores the directions that the shift does not fix.
  [[nodiscard]] double trust(PixelPoint miss, double tolerance) const {
    return cauchy_weight(dot(miss, (*this)(miss)), total() * tolerance * tolerance);
  }
  // What that miss costs.
  [[nodiscard]] double cost(PixelPoint miss, double tolerance) const {
    return cauchy_cost(dot(miss, (*this)(miss)), total() * tolerance * tolerance);
  }
};

// Where one node of a graph was found in another image, in pixel indices.
struct NodeFlow {
  PixelPoint from;
  PixelPoint to;
  // Totals the node's weight where the phases agree fully, and 0 where they agree as by chance.
  Certainty certainty;
};

// The directions in which a jet's pattern varies, totalling 1. Kernels also answer to edges some
// way off their own direction, so even a straight edge seems to fix the shift along itself, at
// zero. A `leak` of this share is taken out, for fits that would cling to their start.
[[nodiscard]] Certainty directions_of(std::span<const Response> jet, const Carriers& carriers,
                                      double leak);

// Follows each node of `model` by phase from `start`, as PhaseField::follow does. A structure may
// be dark in one image and bright in the other, as between stains.
[[nodiscard]] std::vector<NodeFlow> measure_flow(const Graph& model, const PhaseField& target,
                                                 std::span<const PixelPoint> start,
                                                 std::span<const float> gains = {});

// How much of one scale two images have in common.
struct ScaleAgreement {
  // The mean agreement of that scale's phases, from 0 to 1, whichever image is the negative.
  double agreement = 0;
  // What that would typically be between unrelated images.
  double chance = 1;
};

struct PhaseComparison {
  // How well the phases agree, from 0 to 1. Either image may be the other's negative; polarity that
  // changes from node to node counts half.
  double agreement = 0;
  // For each of the bank's scales.
  std::vector<ScaleAgreement> scales;
};

// With the nodes of `model` held at `nodes`.
[[nodiscard]] PhaseComparison compare_phases(const Graph& model, const PhaseField& target,
                                             std::span<const PixelPoint> nodes);

// Weighs each node by its contrast, up to 1, so that noise on an empty slide counts for nothing and
// one bright edge does not outvote the rest.
void weigh_by_contrast(Graph& graph);

}  // namespace jetmatch
