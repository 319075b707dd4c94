#pragma once

#include <vector>
#include "jetmatch/base/run.h"
#include "jetmatch/shapes/shape_encoder.h"

namespace jetmatch {

struct NodeSamples {
  LargeVector<float> values;
  LargeVector<float> raw;
  std::vector<Response> responses;
};

// The jets at any pixels. Nodes that lie on one grid of cells, `stride` apart, share a transform.
[[nodiscard]] NodeSamples sample_nodes(const ShapeEncoder& encoder, const Image& image,
                                       const std::vector<cv::Point>& nodes, int stride, bool phases,
                                       Run& run);

}  // namespace jetmatch
