#include "jetmatch/shapes/shape_match.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/registration/pose_match.h"
#include "jetmatch/shapes/metric.h"

namespace jetmatch {
namespace {

// Strain is measured as if images had this side, so that one stiffness suits every size.
constexpr double kStrainSidePx = 128;
// Searches are refined to this part of their step. Finer steps changed no benchmark.
constexpr double kPrecision = 0.25;

// Lays one lattice on another, for images that keep their own sizes.
Affine2 onto(const Lattice& from, const Lattice& to) {
  return Affine2::translation(to.first) *
         Affine2::scaling(to.spacing.x / from.spacing.x, to.spacing.y / from.spacing.y) *
         Affine2::translation(-1 * from.first);
}

}  // namespace

bool needs_field(const Graph& stored, const Graph& probe, const ShapeModel& model) {
  return model.match != Match::kFixed || model.searches_poses() ||
         (model.size > 0 && stored.lattice != probe.lattice);
}

ShapeMatch match_shape(const Graph& stored, const Description& probe, const ShapeModel& model) {
  ShapeMatch match{.node_scores = std::vector<float>(stored.size())};
  const BlankNodes blanks = blanks_between(stored, probe.graph, model);
  if (!needs_field(stored, probe.graph, model)) {
    match.nodes = probe.graph.lattice.nodes();
    match.score =
        compare_graphs(stored, probe.graph, model.metric, blanks, match.node_scores).value;
    return match;
  }

  const JetField& field = probe.field;
  const double side =
      model.size > 0 ? model.size : std::max(field.columns(), field.rows()) * field.stride();
  const double step = std::max<double>(model.search_step * side, field.stride());
  // A whole lattice is surer of its place than one node, so it can take longer steps.
  const double slide_step = model.effort == Effort::kQuick ? 2 * step : step;
  const PoseMatch pose =
      match_pose(stored, field,
                 Affine2::translation(probe.offset) *
                     (model.size > 0 ? Affine2() : onto(stored.lattice, probe.graph.lattice)),
                 {to_radians(model.rotation_range), model.scale_range},
                 {.reach = model.match == Match::kFixed ? 0 : model.search * side,
                  .step = slide_step,
                  .precision = kPrecision * slide_step});
  const RigidMatch& rigid = pose.rigid;
  match.rotation = to_degrees(pose.turn);
  match.scale = pose.scale;
  match.shift = rigid.shift;
  match.surface = rigid.surface;
  match.surface_step = rigid.surface_step;
  match.nodes = stored.lattice.nodes();
  for (PixelPoint& node : match.nodes) node = rigid.map(node);

  double strain_cost = 0;
  if (model.match == Match::kElastic) {
    GraphMatch elastic =
        match_elastic(pose.graph, field, match.nodes,
                      {.stiffness = model.stiffness * std::pow(kStrainSidePx / side, 2),
                       .strain = model.strain,
                       .reach = model.node_reach * side,
                       .step = step,
                       .precision = kPrecision * step,
                       .effort = model.effort});
    match.nodes = std::move(elastic.nodes);
    match.strain = elastic.strain;
    strain_cost = elastic.similarity * stored.size() + elastic.cost;
  }
  const GraphScore found =
      compare_graphs(pose.graph, sample_graph(field, stored.lattice, match.nodes), model.metric,
                     blanks, match.node_scores);
  match.score = found.value - (model.is_distance() ? 0 : strain_cost / found.nodes);
  for (PixelPoint& node : match.nodes) node = node - probe.offset;
  return match;
}

}  // namespace jetmatch
