#include "jetmatch/registration/pose_match.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "jetmatch/registration/search_grid.h"

namespace jetmatch {
namespace {

// The longest steps between poses. Half of either moves a corner of the lattice by 6% of its side,
// which an elastic match makes up.
constexpr double kTurnStep = to_radians(10);
constexpr double kScaleStep = 0.1;

// Evenly spaced values from -range to range, numbered from -last to last.
struct Ladder {
  Ladder(double range, double longest_step)
      : last(static_cast<int>(std::ceil(range / longest_step - 1e-9))),
        step(last > 0 ? range / last : 0) {}

  int last;
  double step;
};

}  // namespace

PoseMatch match_pose(const Graph& model, const JetField& target, const Affine2& start,
                     const PoseRange& range, const RigidOptions& options) {
  const Lattice& lattice = model.lattice;
  const PixelPoint middle =
      lattice.first + 0.5 * PixelPoint{(lattice.columns - 1) * lattice.spacing.x,
                                       (lattice.rows - 1) * lattice.spacing.y};
  const Ladder turns(range.turn, kTurnStep);
  const Ladder scales(range.scale, kScaleStep);
  PoseMatch best{slide(model, target, start, options), model};
  cv::Point at;
  std::set<std::pair<int, int>> tried{{0, 0}};
  const auto attempt = [&](int turn_number, int scale_number) {
    if (!tried.emplace(turn_number, scale_number).second) return;
    PoseMatch match{.turn = turn_number * turns.step, .scale = 1 + scale_number * scales.step};
    const Affine2 pose = Affine2::translation(middle) * Affine2::rotation(match.turn) *
                         Affine2::scaling(match.scale, match.scale) *
                         Affine2::translation(-1 * middle);
    match.graph = steered(rescaled(model, match.scale), pose);
    match.rigid = slide(match.graph, target, start * pose, options);
    if (match.rigid.similarity <= best.rigid.similarity + kLeastGain) return;
    best = std::move(match);
    at = {turn_number, scale_number};
  };
  for (int turn = 0; turn <= turns.last; ++turn) {
    for (int scale = 0; scale <= scales.last; ++scale) {
      for (int a : {turn, -turn})
        for (int b : {scale, -scale}) attempt(a, b);
    }
  }
  return best;
}

}  // namespace jetmatch
