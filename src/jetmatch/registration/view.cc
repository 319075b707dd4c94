#include "jetmatch/registration/view.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <span>
#include <vector>
#include "jetmatch/registration/search_grid.h"

namespace jetmatch {
namespace {

// A straight edge keeps this share of its weight as texture.
constexpr double kEdgeWeight = 0.05;
// Texture counts half at this share of the mean contrast, and less above it.
constexpr double kTextureContrast = 0.5;
// A sheet that is fitted to noise takes up about this share of the squared shifts, or less.
constexpr double kChanceBend = 0.05;
// A fit has settled once a round moves it less than this, in pixels.
constexpr double kSettledMove = 0.2;

// Strong, straight edges are sheets that the knife meets at a slant. They move steadily from one
// section to the next, and a stack that follows them drifts. Faint specks, such as vessels and
// bundles of fibres, move every way or not at all.
void favour_texture(const Graph& graph, std::span<NodeFlow> flow) {
  double contrast = 0;
  double count = 0;
  for (int node = 0; node < graph.size(); ++node) {
    if (graph.weights[node] <= 0) continue;
    contrast += graph.lengths[node];
    ++count;
  }
  for (int node = 0; node < graph.size(); ++node) {
    Certainty& c = flow[node].certainty;
    const double strength = graph.lengths[node] * count / (kTextureContrast * contrast);
    c = c.times(2 * (c.roundness() + kEdgeWeight) / (1 + strength * strength));
  }
}

// A gain for each kernel, so that scales at which the images differ do not hold the nodes back.
std::vector<float> gains_of(std::span<const ScaleAgreement> scales, int orientations) {
  std::vector<float> gains;
  for (const auto& [agreement, chance] : scales)
    gains.insert(gains.end(), orientations, static_cast<float>(std::hypot(agreement, chance)));
  return gains;
}

// From the pixel indices of `a` to those of `b`, starting where `map` puts the nodes.
std::vector<NodeFlow> flow_between(const JetView& a, const JetView& b, const Affine2& map,
                                   Emphasis emphasis) {
  const std::vector<PixelPoint> nodes = mapped_nodes(a.graph.lattice, map);
  std::vector<float> gains;
  if (emphasis == Emphasis::kShared)
    gains = gains_of(compare_phases(a.graph, b.phases, nodes).scales, a.graph.bank.orientations);
  std::vector<NodeFlow> flow = measure_flow(a.graph, b.phases, nodes, gains);
  if (emphasis == Emphasis::kTexture) favour_texture(a.graph, flow);
  return flow;
}

// Whether `bend` stands out from the scatter of its nodes' `flow` about it.
bool is_evident(const Bend& bend, std::span<const NodeFlow> flow) {
  double bent = 0;
  double scatter = 0;
  for (std::size_t node = 0; node < flow.size(); ++node) {
    const auto& [from, to, certainty] = flow[node];
    const PixelPoint shift = bend.shifts[node];
    const PixelPoint miss = to - from - shift;
    bent += dot(shift, certainty(shift));
    scatter += dot(miss, certainty(miss));
  }
  return bent > kChanceBend * scatter;
}

double power_of(std::span<const Response> responses) {
  const cv::_InputArray parts(reinterpret_cast<const float*>(responses.data()),
                              2 * static_cast<int>(responses.size()));
  return cv::norm(parts, cv::NORM_L2SQR);
}

JetField magnitudes_of(const PhaseField& phases, const GaborTransform& transform, double noise) {
  LargeVector<float> magnitudes(phases.responses().size());
  std::ranges::transform(phases.responses(), magnitudes.begin(), magnitude);
  return {transform, magnitudes, JetOptions().blank_fraction, noise};
}

// For nodes that lie on cells. It has no unit jets, but the lengths that they would have.
Graph graph_of(const PhaseField& phases, const Lattice& lattice, double noise) {
  const double typical = std::sqrt(power_of(phases.responses()) / phases.columns() / phases.rows());
  const double blank = std::max(JetOptions().blank_fraction * typical, noise);
  Graph graph{.bank = phases.bank(),
              .lattice = lattice,
              .channels = phases.bank().size(),
              .weights = std::vector<float>(lattice.size(), 1)};
  graph.responses.reserve(graph.weights.size() * graph.channels);
  for (const PixelPoint node : lattice.nodes()) {
    const std::span<const Response> jet =
        phases.cell(cvRound(node.x) / phases.stride(), cvRound(node.y) / phases.stride());
    graph.responses.insert(graph.responses.end(), jet.begin(), jet.end());
    double power = blank * blank;
    for (const Response response : jet) power += std::norm(response);
    graph.lengths.push_back(static_cast<float>(std::sqrt(power)));
  }
  return graph;
}

}  // namespace

JetView Viewer::view(const Image& image, cv::Point corner, double pixel, int node_spacing,
                     ViewParts parts) {
  std::unique_lock lock(mutex_);
  const GaborTransform& transform =
      transforms_.try_emplace({image.cols, image.rows}, bank_, image.size(), kStride, Border::kWrap)
          .first->second;
  lock.unlock();
  JetView view{{pixel, 0, pixel * (corner.x + 0.5), 0, pixel, pixel * (corner.y + 0.5)},
               PhaseField(transform, image)};
  const double noise = rounding_noise(bank_, image);
  if (parts == ViewParts::kMagnitudesToo) view.field = magnitudes_of(view.phases, transform, noise);
  if (node_spacing > 0) {
    const Lattice lattice = Lattice::covering(image.size(), node_spacing, kStride);
    view.graph = graph_of(view.phases, lattice, noise);
    if (parts == ViewParts::kMagnitudesToo)
      view.graph.unit_jets = sample_graph(view.field, lattice).unit_jets;
    weigh_by_contrast(view.graph);
  }
  return view;
}

ViewMatch match_views(const JetView& a, const JetView& b, Emphasis emphasis, Model model,
                      const Tolerance& tolerance, int rounds) {
  Motion motion{.map = b.to_frame.inverse() * a.to_frame};
  for (int round = 0; round < rounds; ++round) {
    const Affine2 before = motion.map;
    motion = fit_motion(flow_between(a, b, before, emphasis), before, model, tolerance);
    if (emphasis == Emphasis::kShared &&
        motion.reach_of(before.inverse() * motion.map) < kSettledMove)
      break;
  }
  const double pixel = a.to_frame.a11;
  ViewMatch match{{b.to_frame * motion.map * a.to_frame.inverse(), a.to_frame(motion.centre),
                   pixel * motion.radius, pixel * motion.error}};
  if (!std::isfinite(motion.error)) return match;
  const PhaseComparison phases =
      compare_phases(a.graph, b.phases, mapped_nodes(a.graph.lattice, motion.map));
  match.agreement = phases.agreement;
  for (const auto& [agreement, chance] : phases.scales)
    match.significance = std::max(match.significance, agreement / chance);
  return match;
}

Bend bend_between(const JetView& a, const JetView& b, const Elasticity& elasticity) {
  const Affine2 a_to_b = b.to_frame.inverse() * a.to_frame;
  std::vector<NodeFlow> flow = flow_between(a, b, a_to_b, Emphasis::kContrast);
  const Affine2 b_to_a = a_to_b.inverse();
  for (NodeFlow& node : flow) node.to = b_to_a(node.to);
  Bend bend = fit_elastic({a.graph.lattice, {}}, flow, elasticity).bend;
  if (!is_evident(bend, flow)) std::ranges::fill(bend.shifts, PixelPoint());
  bend.lattice.first = a.to_frame(bend.lattice.first);
  bend.lattice.spacing = a.to_frame.linear(bend.lattice.spacing);
  for (PixelPoint& shift : bend.shifts) shift = a.to_frame.linear(shift);
  return bend;
}

}  // namespace jetmatch
