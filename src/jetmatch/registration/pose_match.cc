#include "jetmatch/registration/pose_match.h"

#include <cmath>

#include "jetmatch/registration/search_grid.h"

namespace jetmatch {
namespace {

// The longest steps between poses. Half of either moves a corner of the lattice by 6% of its side,
// which an elastic match makes up.
constexpr double kTurnStep = to_radians(10);
constexpr double kScaleStep = 0.1;

// Evenly spaced values from -range to range, the smallest first.
std::vector<double> ladder(double range, double longest_step) {
  const int steps = static_cast<int>(std::ceil(range / longest_step - 1e-9));
  std::vector<double> values = {0};
  for (int i = 1; i <= steps; ++i)
    values.insert(values.end(), {range * i / steps, -range * i / steps});
  return values;
}

}  // namespace

PoseMatch match_pose(const Graph& model, const JetField& target, const Affine2& start,
                     const PoseRange& range, const RigidOptions& options) {
  if (range.turn == 0 && range.scale == 0)
    return {slide_graph(model, target, start, options), model};
  const Lattice& lattice = model.lattice;
  const PixelPoint middle =
      lattice.first + 0.5 * PixelPoint{(lattice.columns - 1) * lattice.spacing.x,
                                       (lattice.rows - 1) * lattice.spacing.y};
  // Poses are judged on the grid of shifts, and only the best is refined.
  RigidOptions coarse = options;
  coarse.precision = HUGE_VAL;
  PoseMatch best;
  Affine2 best_start;
  for (const double change : ladder(range.scale, kScaleStep)) {
    const double scale = 1 + change;
    const Graph sized = change == 0 ? model : rescaled(model, scale);
    for (const double turn : ladder(range.turn, kTurnStep)) {
      const Affine2 pose = Affine2::translation(middle) * Affine2::rotation(turn) *
                           Affine2::scaling(scale, scale) * Affine2::translation(-1 * middle);
      Graph posed = turn == 0 ? sized : steered(sized, pose);
      RigidMatch slid = slide_graph(posed, target, start * pose, coarse);
      if (best.graph.size() > 0 && slid.similarity <= best.rigid.similarity + kLeastGain) continue;
      best = {std::move(slid), std::move(posed), turn, scale};
      best_start = start * pose;
    }
  }
  best.rigid = slide_graph(best.graph, target, best_start, options);
  return best;
}

}  // namespace jetmatch
