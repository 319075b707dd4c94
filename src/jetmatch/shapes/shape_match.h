#pragma once

#include <vector>

#include "jetmatch/shapes/shape_encoder.h"

namespace jetmatch {

struct ShapeMatch {
  // The metric's value. For an elastic match, a similarity is less the cost of the strain, so that
  // with the cosine it is minus Kalocsai's eq. 5 over the number of nodes that count.
  double score = 0;
  // Mean over edges, in squared pixels.
  double strain = 0;
  // Where the stored graph's nodes lie in the probe, in its fitted image's pixel indices.
  std::vector<PixelPoint> nodes;
  // As compare_graphs gives them.
  std::vector<float> node_scores;
  // Of the rigid search, if there was one: see RigidMatch.
  PixelPoint shift;
  Image surface;
  double surface_step = 0;
  // How the probe is turned, in degrees clockwise, and how many times as large it is.
  double rotation = 0;
  double scale = 1;
};

// Whether a match looks between the probe's own nodes.
[[nodiscard]] bool needs_field(const Graph& stored, const Graph& probe, const ShapeModel& model);

// Fits a stored graph to a probe as the model says (Kalocsai 2000, section 2.2). The lattice is
// always placed by the cosine; the model's metric then judges the jets that it found.
[[nodiscard]] ShapeMatch match_shape(const Graph& stored, const Description& probe,
                                     const ShapeModel& model);

}  // namespace jetmatch
