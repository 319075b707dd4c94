#include "jetmatch/registration/view.h"

#include <cmath>
#include <span>
#include <vector>
#include "jetmatch/registration/search_grid.h"

namespace jetmatch {
namespace {

// A straight edge keeps this share of its weight as texture.
constexpr double kEdgeWeight = 0.05;
// Texture counts half at this share of the mean contrast, and less above it.
constexpr double kTextureContrast = 0.5;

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

// From the pixel indices of `a` to those of `b`, starting where `map` puts the nodes.
std::vector<NodeFlow> flow_between(const JetView& a, const JetView& b, const Affine2& map,
                                   Emphasis emphasis) {
  std::vector<NodeFlow> flow = measure_flow(a.graph, b.field, mapped_nodes(a.graph.lattice, map));
  if (emphasis == Emphasis::kTexture) favour_texture(a.graph, flow);
  return flow;
}

}  // namespace

JetView Viewer::view(const Image& image, cv::Point corner, double pixel, int node_spacing) {
  std::unique_lock lock(mutex_);
  const GaborTransform& transform =
      transforms_.try_emplace({image.cols, image.rows}, bank_, image.size(), kStride, Border::kWrap)
          .first->second;
  lock.unlock();
  JetView view{{pixel, 0, pixel * (corner.x + 0.5), 0, pixel, pixel * (corner.y + 0.5)},
               JetField(transform, image, {.phases = true})};
  if (node_spacing > 0) {
    view.graph = sample_graph(view.field, Lattice::covering(image.size(), node_spacing, kStride));
    weigh_by_contrast(view.graph);
  }
  return view;
}

ViewMatch match_views(const JetView& a, const JetView& b, Emphasis emphasis, Model model,
                      const Tolerance& tolerance, int rounds) {
  Motion motion{.map = b.to_frame.inverse() * a.to_frame};
  for (int round = 0; round < rounds; ++round) {
    motion = fit_motion(flow_between(a, b, motion.map, emphasis), motion.map, model, tolerance);
  }
  const double pixel = a.to_frame.a11;
  const std::vector<PixelPoint> nodes = mapped_nodes(a.graph.lattice, motion.map);
  return {{b.to_frame * motion.map * a.to_frame.inverse(), a.to_frame(motion.centre),
           pixel * motion.radius, pixel * motion.error},
          std::isfinite(motion.error) ? agreement_at(a.graph, b.field, nodes) : 0};
}

Bend bend_between(const JetView& a, const JetView& b, const Elasticity& elasticity) {
  const Affine2 a_to_b = b.to_frame.inverse() * a.to_frame;
  std::vector<NodeFlow> flow = flow_between(a, b, a_to_b, Emphasis::kContrast);
  const Affine2 b_to_a = a_to_b.inverse();
  for (NodeFlow& node : flow) node.to = b_to_a(node.to);
  Bend bend = fit_elastic({a.graph.lattice, {}}, flow, elasticity).bend;
  bend.lattice.first = a.to_frame(bend.lattice.first);
  bend.lattice.spacing = a.to_frame.linear(bend.lattice.spacing);
  for (PixelPoint& shift : bend.shifts) shift = a.to_frame.linear(shift);
  return bend;
}

}  // namespace jetmatch
