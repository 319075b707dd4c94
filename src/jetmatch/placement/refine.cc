#include "jetmatch/placement/refine.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace jetmatch {
namespace {

const cv::Size kFrameSize(kFrameSide, kFrameSide);
// How far a section reaches from the middle of its frame.
constexpr double kSectionRadiusPx = 40;
// The landscape is measured this far on each side.
constexpr double kProbeUnits = 1.0;
// No part of a section moves farther than this in one round.
constexpr double kLongestStepUnits = 2.5;
constexpr double kSettledUnits = 0.15;
constexpr double kSteepestTiltDeg = 25;
// The blur of a cut through the atlas, in voxels, and the most that a section is blurred to match.
constexpr double kVoxelBlur = 0.5;
constexpr double kMostBlurPx = 1.0;
// Nodes count about this far beyond the tissue.
constexpr double kSurroundPx = 6;
// An alignment that moves farther than this is repeated from where it ended.
constexpr double kReachPx = 2;
// Bounds the step where the score is flat.
constexpr double kLeastCurvatureShare = 0.2;

Affine2 frame_for(const Specimen& specimen, const Fit& like, CuttingPlane cutting) {
  return frame_on(specimen.spreads().back(), to_radians(pose_of(like.plane, cutting).rotation_deg));
}

// The specimen in its frame, no sharper than the atlas is at that scale.
Image softened_view(const AtlasViews& views, const Specimen& specimen, const Affine2& frame,
                    const Fit& like) {
  const MicronPoint voxel = views.atlas().tissue.grid.voxel_um;
  const double voxel_px =
      std::cbrt(voxel.ap * voxel.dv * voxel.ml) / std::exp(log_scale_of(like.plane * frame));
  return blurred(specimen.view(frame, kFrameSize), std::min(kVoxelBlur * voxel_px, kMostBlurPx));
}

JetField fine_jets(const Image& framed) {
  static const GaborTransform transform(placement_bank(), kFrameSize, kNodeStride / 2,
                                        Border::kWrap);
  return jets_of(transform, {&framed, 1});
}

// Nodes count on the tissue and just beyond it, where the atlas should have ended too.
// Beyond what a part shows, anything may lie.
Image node_weights(const Image& presence, const Image& seen) {
  Image weights(kNodesAcross, kNodesAcross);
  const Image near = blurred(presence, kSurroundPx);
  const Image within = seen.empty() ? Image() : blurred(seen, kSurroundPx);
  for (int y = 0; y < kNodesAcross; ++y) {
    for (int x = 0; x < kNodesAcross; ++x) {
      const float tissue = near(y * kNodeStride, x * kNodeStride);
      // The frame wraps around, which only a part reaches.
      const bool at_edge = std::min(x, y) < 2 || std::max(x, y) > kNodesAcross - 2;
      float weight = std::min(1.0F, 4 * tissue);
      if (!seen.empty())
        weight =
            at_edge ? 0 : std::min(weight, 3 * within(y * kNodeStride, x * kNodeStride) - 1.7F);
      weights(y, x) = weight > 0.05F ? weight : 0;
    }
  }
  return weights;
}

Cut allowed(Cut cut, const Constraints& known, const AtlasViews& views) {
  const DepthRange range = known.depths.value_or(views.depths());
  Tilt tilt = tilt_of(cut);
  tilt = {std::clamp(tilt.ml_deg, -kSteepestTiltDeg, kSteepestTiltDeg),
          std::clamp(tilt.dv_deg, -kSteepestTiltDeg, kSteepestTiltDeg)};
  return cut_at(std::clamp(cut.depth_um, range.first_um, range.last_um), known.imposed_on(tilt));
}

Cut next_cut(const Cut& cut, const Landscape& landscape, const Constraints& known,
             const AtlasViews& views) {
  auto [gradient, curvature] = landscape;
  // The cost of tilting is a parabola in each slope.
  constexpr double kSmallSlope = 0.01;
  const cv::Vec3d stiffness(
      1e-5, 2 * tilt_cost(tilt_of({0, kSmallSlope, 0}), known) / (kSmallSlope * kSmallSlope),
      2 * tilt_cost(tilt_of({0, 0, kSmallSlope}), known) / (kSmallSlope * kSmallSlope));
  curvature += cv::Matx33d::diag(stiffness);
  gradient -= stiffness.mul({0, cut.slope_right, cut.slope_down});
  const std::array fixed{known.depths && known.depths->first_um == known.depths->last_um,
                         known.tilt_ml_deg.has_value(), known.tilt_dv_deg.has_value()};
  for (int i = 0; i < 3; ++i) curvature(i, i) += fixed[i] ? 1e9 : 0;
  cv::Vec3d step = curvature.solve(gradient, cv::DECOMP_CHOLESKY);
  constexpr double kBrainRadiusUnits = 40;
  const double reach = std::abs(step[0]) + kBrainRadiusUnits * std::hypot(step[1], step[2]);
  if (reach > kLongestStepUnits) step *= kLongestStepUnits / reach;
  return allowed({cut.depth_um + step[0] * views.unit_um(), cut.slope_right + step[1],
                  cut.slope_down + step[2]},
                 known, views);
}

}  // namespace

Refiner::Refiner(const AtlasViews& views, const Specimen& specimen, const Fit& like)
    : views_(views),
      frame_(frame_for(specimen, like, views.cutting())),
      presence_(specimen.presence(frame_, kFrameSize)),
      matcher_(
          fine_jets(softened_view(views, specimen, frame_, like)),
          node_weights(presence_, specimen.is_part() ? specimen.seen(frame_, kFrameSize) : Image()),
          kNodeStride, kFrameCentre, kSectionRadiusPx) {}

Refiner::Trial Refiner::trial(const Fit& fit, const Constraints& known) const {
  const Plane framed = fit.plane * frame_;
  SmoothMatch alignment = matcher_.match(views_.jets(framed, fit.extent));
  Trial result;
  result.plane = framed * alignment.map.inverse() * frame_.inverse();
  // What is no brain can be squeezed without end.
  constexpr double kMostDistortion = 1.2;
  if (!(stance_of(result, views_).distortion < kMostDistortion)) result.plane = fit.plane;
  if (known.rotation_deg) {
    const double excess =
        pose_of(result.plane, views_.cutting()).rotation_deg - *known.rotation_deg;
    const PixelPoint middle = frame_(kFrameCentre);
    result.plane = result.plane * Affine2::translation(middle) *
                   Affine2::rotation(to_radians(-excess)) * Affine2::translation(-1 * middle);
  }
  result.extent = fit.extent;
  result.similarity = alignment.similarity;
  result.score = result.similarity - cost_of(stance_of(result, views_), known) -
                 smallness_cost(log_scale_of(result.plane * frame_), views_);
  result.shares = std::move(alignment.shares);
  for (const PixelPoint offset : {PixelPoint{-30, -20}, {30, -20}, {0, 35}}) {
    const PixelPoint point = kFrameCentre + offset;
    result.moved_px = std::max(result.moved_px, length(alignment.map(point) - point));
  }
  return result;
}

Refiner::Trial Refiner::settled(const Fit& fit, const Constraints& known) const {
  Trial result = trial(fit, known);
  for (int again = 0; again < 3 && result.moved_px > kReachPx; ++again)
    result = trial(result, known);
  return result;
}

Fit Refiner::deeper(Fit fit, double units) const {
  fit.plane.origin = fit.plane.origin + units * views_.unit_um() * view_of(views_.cutting()).deeper;
  return fit;
}

Landscape Refiner::landscape(const Trial& before, const Trial& here, const Trial& after) const {
  const View view = view_of(views_.cutting());
  const Plane framed = here.plane * frame_;
  Landscape result;
  cv::Vec3d mean_lever;
  const auto& nodes = matcher_.nodes();
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const MicronPoint at =
        (1 / views_.unit_um()) * (framed(kFrameCentre + nodes[n].offset) - views_.atlas().centre());
    const cv::Vec3d lever(1, dot(at, view.right), dot(at, view.down));
    const double slope = (after.shares[n] - before.shares[n]) / (2 * kProbeUnits);
    const double bend =
        (2 * here.shares[n] - before.shares[n] - after.shares[n]) / (kProbeUnits * kProbeUnits);
    result.gradient += slope * lever;
    // A node on a flank or in a valley says which way to go, but not how far.
    result.curvature += std::max(bend, 0.15 * std::abs(slope)) * (lever * lever.t());
    mean_lever += lever / static_cast<double>(nodes.size());
  }
  const auto cost = [](const Trial& t) { return t.similarity - t.score; };
  result.gradient -= (cost(after) - cost(before)) / (2 * kProbeUnits) * mean_lever;
  // The nodes say how the curvature is spread over the section, and their sum how large it is.
  const double bend = (2 * here.score - before.score - after.score) / (kProbeUnits * kProbeUnits);
  result.curvature *=
      std::clamp(bend / (result.curvature(0, 0) + 1e-12), kLeastCurvatureShare, 1.0);
  return result;
}

RefinedFit Refiner::aligned(const Fit& fit, const Constraints& known) const {
  return settled(
      {views_.moved_to(fit.plane, allowed(views_.cut_of(fit.plane), known, views_)), fit.extent},
      known);
}

RefinedFit Refiner::refined(const Fit& start, const Constraints& known, int rounds) const {
  // A new tilt turns the plane about the section's middle, where its depth is best known.
  Cut cut = allowed(views_.cut_of(start.plane), known, views_);
  const MicronPoint deeper_axis = view_of(views_.cutting()).deeper;
  const PixelPoint middle = frame_(kFrameCentre);
  cut.depth_um += dot(start.plane(middle) - views_.moved_to(start.plane, cut)(middle), deeper_axis);
  cut = allowed(cut, known, views_);

  Trial here = settled({views_.moved_to(start.plane, cut), start.extent}, known);
  for (int round = 0; round < rounds; ++round) {
    const Landscape around = landscape(trial(deeper(here, -kProbeUnits), known), here,
                                       trial(deeper(here, kProbeUnits), known));
    const Cut next = next_cut(cut, around, known, views_);
    const Plane moved = views_.moved_to(here.plane, next);
    double farthest_um = 0;
    for (const PixelPoint offset : {PixelPoint{-30, -20}, {30, -20}, {0, 35}}) {
      const PixelPoint point = frame_(kFrameCentre + offset);
      farthest_um = std::max(farthest_um, length(moved(point) - here.plane(point)));
    }
    const cv::Vec3d step((next.depth_um - cut.depth_um) / views_.unit_um(),
                         next.slope_right - cut.slope_right, next.slope_down - cut.slope_down);
    const bool arrived = farthest_um < kSettledUnits * views_.unit_um();
    if (arrived) {
      here.plane = moved;
    } else {
      here = settled({moved, here.extent}, known);
    }
    here.landscape = {around.gradient - around.curvature * step, around.curvature};
    cut = next;
    if (arrived) break;
  }
  return here;
}

std::vector<NodeVote> Refiner::votes(const Fit& fit) const {
  constexpr int kReach = 3;
  constexpr double kStepUnits = 2;
  // Each node's share at each depth, pooled with its neighbours'.
  std::vector<Image> shares;
  for (int step = -kReach; step <= kReach; ++step) {
    const Trial tried = trial(deeper(fit, step * kStepUnits), {});
    Image map(kNodesAcross, kNodesAcross, 0.0F);
    for (std::size_t n = 0; n < tried.shares.size(); ++n) {
      map(matcher_.nodes()[n].cell) = tried.shares[n];
    }
    shares.push_back(blurred(map, 1));
  }
  std::vector<NodeVote> result;
  for (int y = 0; y < kNodesAcross; y += 2) {
    for (int x = 0; x < kNodesAcross; x += 2) {
      if (presence_(y * kNodeStride, x * kNodeStride) == 0) continue;
      const auto best = std::ranges::max_element(shares, {}, [&](auto& map) { return map(y, x); });
      double steps = static_cast<double>(best - shares.begin()) - kReach;
      if (std::abs(steps) < kReach) {
        const double before = best[-1](y, x);
        const double after = best[1](y, x);
        steps += (after - before) / (2 * (2 * (*best)(y, x) - before - after) + 1e-12);
      }
      const PixelPoint at = frame_({x * kNodeStride + 0.5, y * kNodeStride + 0.5});
      result.push_back({static_cast<float>(at.x), static_cast<float>(at.y),
                        static_cast<float>(steps * kStepUnits * views_.unit_um())});
    }
  }
  return result;
}

}  // namespace jetmatch
