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

// The pixels between the cells that serve nodes a multiple of `spacing` apart, or anywhere for 0.
[[nodiscard]] int stride_of_nodes(const ShapeModel& model, cv::Size size, int spacing);

// The jets at such nodes. Those that lie on one grid of cells share a transform.
// For a few nodes, an extension field is summed at the nodes alone.
[[nodiscard]] NodeSamples sample_nodes(const ShapeEncoder& encoder, const Image& image,
                                       const std::vector<cv::Point>& nodes, int spacing,
                                       bool phases, Run& run);

}  // namespace jetmatch
