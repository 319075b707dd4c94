#include "jetmatch/shapes/node_samples.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "jetmatch/gabor/end_stopping.h"

namespace jetmatch {
namespace {

// Spreading a field by FFT takes about as long, for each cell, as this many cells take to visit
// around a node. Only a quarter or less of those are connected.
constexpr double kVisitsWorthACell = 400;
// Scattered nodes are read from fields of about this many cells, to bound the memory.
constexpr double kCellsForScatteredNodes = 1 << 16;
// A field with more values is made one scale at a time.
constexpr std::size_t kMostValuesAtOnce = 1 << 23;

// Nodes that lie on one grid of cells.
struct NodeGrid {
  cv::Point anchor;
  int stride;
  const std::vector<cv::Point>& all_nodes;
  std::vector<std::size_t> members;

  [[nodiscard]] cv::Point cell(std::size_t node, const Activations& field) const {
    const cv::Point pixel = all_nodes[node] + field.offset;
    return {pixel.x / stride, pixel.y / stride};
  }

  // Copies each member's values to its place in `to`, which has `per_node` for each, from `first`.
  template <class Values>
  void gather(const Activations& field, const Values& from, Values& to, std::size_t per_node = 0,
              std::size_t first = 0) const {
    const std::size_t columns = field.transform.columns();
    const std::size_t count = from.size() / columns / field.transform.rows();
    per_node = std::max(per_node, count);
    to.resize(all_nodes.size() * per_node);
    for (const std::size_t i : members) {
      const cv::Point at = cell(i, field);
      std::copy_n(from.data() + (at.y * columns + at.x) * count, count,
                  to.data() + i * per_node + first);
    }
  }
};

bool is_quicker_at_nodes(const ShapeModel& model, cv::Size size, const NodeGrid& grid) {
  if (model.field == FieldKind::kNone || model.end_stopping > 0 || model.vertices > 0) return false;
  const double around = std::numbers::pi * std::pow(model.extension_field().extent(), 2);
  return static_cast<double>(grid.members.size()) * std::min<double>(around, size.area()) <
         kVisitsWorthACell * size.area();
}

// Some of the model's scales, without grouping.
ShapeEncoder plain_encoder(ShapeModel model, int first_scale, int scales) {
  model.k_max *= std::pow(model.k_step, first_scale);
  model.scales = scales;
  model.field = FieldKind::kNone;
  model.inhibition = 0;
  return ShapeEncoder(model);
}

void excite_nodes(const ShapeModel& model, const Image& image, const NodeGrid& grid,
                  NodeSamples& samples, Run& run) {
  const Bank bank = model.bank();
  const std::size_t kernels = bank.size();
  const int at_once =
      image.total() / grid.stride / grid.stride * kernels > kMostValuesAtOnce ? 1 : model.scales;
  samples.values.resize(grid.all_nodes.size() * kernels);
  for (int scale = 0; scale < model.scales; scale += at_once) {
    run.throw_if_cancelled();
    const Activations field =
        plain_encoder(model, scale, at_once).activate(image, grid.stride, grid.anchor);
    const std::size_t first = static_cast<std::size_t>(scale) * model.orientations;
    grid.gather(field, field.values, samples.raw, kernels, first);
    const cv::Size size(field.transform.columns(), field.transform.rows());
    const auto connections = Connections::of(model.extension_field(), bank, size, grid.stride);
    for (const std::size_t i : grid.members) {
      run.throw_if_cancelled();
      connections->excitation_at(
          grid.cell(i, field), field.values, size,
          std::span(samples.values).subspan(i * kernels + first, field.transform.bank().size()));
    }
  }
  for (const std::size_t i : grid.members) {
    std::vector<Image> cells;
    for (std::size_t j = i * kernels; j < (i + 1) * kernels; ++j) {
      samples.values[j] = samples.raw[j] + static_cast<float>(model.field_gain) * samples.values[j];
      if (model.inhibition > 0) cells.emplace_back(1, 1, samples.values[j]);
    }
    if (cells.empty()) continue;
    inhibit_across_orientations(bank, cells, model.inhibition);
    for (std::size_t j = 0; j < kernels; ++j) samples.values[i * kernels + j] = cells[j](0, 0);
  }
}

}  // namespace

int stride_of_nodes(const ShapeModel& model, cv::Size size, int spacing) {
  if (model.has_grouping()) return stride_for(model, spacing);
  if (spacing > 0) return spacing;
  return static_cast<int>(std::ceil(std::sqrt(size.area() / kCellsForScatteredNodes)));
}

NodeSamples sample_nodes(const ShapeEncoder& encoder, const Image& image,
                         const std::vector<cv::Point>& nodes, int spacing, bool phases, Run& run) {
  const ShapeModel& model = encoder.model();
  const int stride = stride_of_nodes(model, image.size(), spacing);
  std::map<std::pair<int, int>, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    members[{nodes[i].x % stride, nodes[i].y % stride}].push_back(i);
  }
  NodeSamples samples;
  bool lack_phases = false;
  for (auto& [anchor, on_grid] : members) {
    run.throw_if_cancelled();
    const NodeGrid grid{{anchor.first, anchor.second}, stride, nodes, std::move(on_grid)};
    if (is_quicker_at_nodes(model, image.size(), grid)) {
      excite_nodes(model, image, grid, samples, run);
      lack_phases = phases;
      continue;
    }
    const Activations field = encoder.activate(image, stride, grid.anchor, phases);
    grid.gather(field, field.values, samples.values);
    grid.gather(field, field.raw, samples.raw);
    grid.gather(field, field.responses, samples.responses);
  }
  if (lack_phases) {
    samples.responses =
        sample_nodes(plain_encoder(model, 0, model.scales), image, nodes, spacing, true, run)
            .responses;
  }
  return samples;
}

}  // namespace jetmatch
