#include "jetmatch/shapes/node_samples.h"

#include <algorithm>
#include <map>

namespace jetmatch {

NodeSamples sample_nodes(const ShapeEncoder& encoder, const Image& image,
                         const std::vector<cv::Point>& nodes, int stride, bool phases, Run& run) {
  std::map<std::pair<int, int>, std::vector<std::size_t>> grids;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    grids[{nodes[i].x % stride, nodes[i].y % stride}].push_back(i);
  }
  NodeSamples samples;
  for (const auto& [anchor, members] : grids) {
    run.throw_if_cancelled();
    const Activations field =
        encoder.activate(image, stride, {anchor.first, anchor.second}, phases);
    const std::size_t columns = field.transform.columns();
    const auto gather = [&, &on_grid = members](const auto& from, auto& to) {
      const std::size_t run_length = from.size() / columns / field.transform.rows();
      to.resize(nodes.size() * run_length);
      for (const std::size_t i : on_grid) {
        const cv::Point pixel = nodes[i] + field.offset;
        const std::size_t cell = pixel.y / stride * columns + pixel.x / stride;
        std::copy_n(from.begin() + cell * run_length, run_length, to.begin() + i * run_length);
      }
    };
    gather(field.values, samples.values);
    gather(field.raw, samples.raw);
    gather(field.responses, samples.responses);
  }
  return samples;
}

}  // namespace jetmatch
