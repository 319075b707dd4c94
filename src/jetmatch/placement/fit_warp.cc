#include "jetmatch/placement/fit_warp.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <utility>
#include "jetmatch/geometry/follow.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/placement/counted_tissue.h"
#include "jetmatch/placement/warp_error.h"

namespace jetmatch {
namespace {

constexpr Bank kBank{.scales = 3, .orientations = 6, .sigma = 2.8, .k_step = 0.7};

// For a mouse, their pixels are 200, 100, 50 and 25 µm. Each is suppler than the last.
constexpr WarpScale kBroad{
    .shrink = 8, .cell = 16, .node_spacing = 16, .rounds = 2, .stretching = 4, .bending = 22};
constexpr WarpScale kCoarse{
    .shrink = 4, .cell = 16, .node_spacing = 8, .rounds = 2, .stretching = 2, .bending = 14};
constexpr WarpScale kFine{
    .shrink = 2, .cell = 8, .node_spacing = 4, .rounds = 4, .stretching = 0.5, .bending = 7};
constexpr WarpScale kFinest{
    .shrink = 1, .cell = 4, .node_spacing = 4, .rounds = 2, .stretching = 0.35, .bending = 2.4};
// A bend that may hide a tilt is this much stiffer, or it would hide the wrong depth too.
constexpr double kUnbendingStiffness = 1.6;
// Canvas pixels to one of the atlas's picture.
constexpr int kRoughAtlas = 2;
constexpr int kFineAtlas = 1;

// The markers follow the bend this closely, in canvas pixels.
constexpr double kMarkerTolerance = 0.5;

// `um` has a pixel for each node, which `to_box` may turn. An error changes slowly, so half as many
// cells keep it.
ErrorMap error_map_of(const Image& um, const Affine2& to_box) {
  const cv::Rect2d area = mapped_box(cv::Rect2d({}, um.size()), to_box);
  const int cells = std::max(um.cols, um.rows) / 2;
  const Affine2 from_cells = Affine2::translation({area.x, area.y}) *
                             Affine2::scaling(area.width / cells, area.height / cells);
  return {area, warped(um, to_box.inverse() * from_cells, {cells, cells}, um(0, 0))};
}

}  // namespace

Warper::Warper(const AtlasViews& views) : views_(views), meter_(kBank) {}

Specimen Warper::unbent(const WarpTask& task) {
  const Tints none;
  SectionWarp warp(views_, task, kRoughAtlas, none);
  for (WarpScale scale : {kBroad, kCoarse}) {
    scale.bending *= kUnbendingStiffness;
    warp.fit(scale, meter_);
  }
  return warp.unbent();
}

RoughWarp Warper::rough(const WarpTask& task) {
  const Tints none;
  SectionWarp warp(views_, task, kRoughAtlas, none);
  warp.fit(kBroad, meter_);
  warp.fit(kCoarse, meter_);
  return {warp.bend(), warp.restained().tints};
}

Warp Warper::fine(const WarpTask& task, const RoughWarp& start, const Tints& tints, cv::Size box) {
  SectionWarp warp(views_, task, kFineAtlas, tints, start.bend);
  const SectionWarp::Evidence coarse = warp.fit(kCoarse, meter_);
  const SectionWarp::Evidence fine = warp.fit(kFine, meter_);
  warp.fit(kFinest, meter_);

  const Mount& mount = warp.mount();
  const cv::Size full = task.specimen.full_size();
  const Affine2 image_to_box =
      Affine2::scaling(1.0 * box.width / full.width, 1.0 * box.height / full.height);
  const Affine2 to_box = image_to_box * mount.to_image();
  const Affine2 to_canvas = to_box.inverse();
  const auto map = [&](PixelPoint p) { return to_box(mount.moved(to_canvas(p), warp.bend())); };
  const double pixel = std::min(length(to_box.linear({1, 0})), length(to_box.linear({0, 1})));
  Contours tissue = transformed(counted_tissue(warp), image_to_box);
  const Mesh mesh =
      mesh_following(map, tissue, box, kMarkerTolerance * pixel, kFinest.cell * pixel);

  const WarpError error = error_of(warp, coarse.residual, fine);
  const Affine2 from_nodes =
      to_box * Affine2::scaling(kFine.cell, kFine.cell) * Affine2::translation({-0.5, -0.5});
  const double pixel_um = std::exp(log_scale_of(task.fit.plane * mount.to_image()));
  return {mapping_of({.mesh = mesh}), std::move(tissue),
          error_map_of(pixel_um * error.distance, from_nodes),
          transformed(outlines_of(error.unmatched), from_nodes), error.unmatched_share};
}

}  // namespace jetmatch
