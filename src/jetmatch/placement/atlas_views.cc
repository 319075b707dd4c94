#include "jetmatch/placement/atlas_views.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/atlas/cut.h"
#include "jetmatch/image/mask.h"

#include "jetmatch/image/tissue.h"

namespace jetmatch {

namespace {

// The cortex's first layer is about this thick.
constexpr double kRimUnits = 1;

// The voxels of one coronal plane, not a copy of them.
Image slab_of(Volume<float>& volume, int ap) {
  return {volume.grid.shape[1], volume.grid.shape[2], &volume(ap, 0, 0)};
}

// Labels often follow the cranial nerves, which do not reach a slide. In a painting they are dim
// pieces beside the brain.
Mask nerves_in(const Image& tissue, const Image& painting) {
  constexpr double kBrightestFibres = 0.55;
  cv::Mat1i pieces;
  const int count = cv::connectedComponents(eroded(tissue > 0.7, 1), pieces);
  Mask brain(tissue.size(), 0);
  for (int piece = 1; piece < count; ++piece) {
    const Mask own = pieces == piece;
    if (cv::mean(painting, own)[0] > kBrightestFibres) brain |= own;
  }
  return ~grown(brain, 3) & (painting < kBrightestFibres);
}

}  // namespace

AtlasViews::AtlasViews(const Atlas& atlas, CuttingPlane cutting, std::vector<Reference> close)
    : atlas_(&atlas),
      cutting_(cutting),
      classes_(classify(atlas.ontology)),
      tissue_(atlas.tissue),
      close_(std::move(close)) {
  const MicronPoint size = atlas.brain.high - atlas.brain.low;
  unit_um_ = std::cbrt(size.ap * size.dv * size.ml) / 100;
  for (const Reference& reference : atlas.references) references_.push_back(reference.volume);
  for (int ap = 0; ap < tissue_.grid.shape[0]; ++ap) {
    if (atlas.painted) {
      const Mask nerves = nerves_in(slab_of(tissue_, ap), slab_of(references_.front(), ap));
      slab_of(tissue_, ap).setTo(0, nerves);
      for (Volume<float>& reference : references_) slab_of(reference, ap).setTo(0, nerves);
    }
    for (Volume<float>& reference : references_) {
      Image slab = slab_of(reference, ap);
      compressed(slab).copyTo(slab);
    }
  }
}

const AtlasViews& AtlasViews::without_rim() const {
  std::call_once(rimless_->made,
                 [&] { rimless_->views = std::make_shared<const AtlasViews>(pared()); });
  return *rimless_->views;
}

AtlasViews AtlasViews::pared() const {
  AtlasViews views(*atlas_, cutting_);
  const VoxelGrid& grid = tissue_.grid;
  const auto reach = [&](double voxel_um) {
    return std::max(1, cvRound(kRimUnits * unit_um_ / voxel_um));
  };
  const cv::Mat cross = cv::getStructuringElement(
      cv::MORPH_CROSS, {2 * reach(grid.voxel_um.ml) + 1, 2 * reach(grid.voxel_um.dv) + 1});
  for (int ap = 0; ap < grid.shape[0]; ++ap) {
    Image core;
    cv::erode(slab_of(views.tissue_, ap), core, cross);
    for (const int step : {-reach(grid.voxel_um.ap), reach(grid.voxel_um.ap)})
      core = cv::min(core, slab_of(views.tissue_, std::clamp(ap + step, 0, grid.shape[0] - 1)));
    for (Volume<float>& reference : views.references_) {
      Image slab = slab_of(reference, ap);
      cv::multiply(slab, core, slab);
    }
  }
  return views;
}

DepthRange AtlasViews::depths() const {
  const MicronPoint deeper = view_of(cutting_).deeper;
  return {dot(atlas_->brain.low, deeper), dot(atlas_->brain.high, deeper)};
}

Cut AtlasViews::cut_of(const Plane& plane) const {
  return jetmatch::cut_of(plane, cutting_, atlas_->centre());
}

Plane AtlasViews::upright(const Cut& cut) const {
  return upright_plane(cut, cutting_, atlas_->centre());
}

Plane AtlasViews::moved_to(const Plane& plane, const Cut& cut) const {
  const View view = view_of(cutting_);
  const auto sloped = [&](MicronPoint v) {
    const double depth = cut.slope_right * dot(v, view.right) + cut.slope_down * dot(v, view.down);
    return v + (depth - dot(v, view.deeper)) * view.deeper;
  };
  const MicronPoint anchor = upright(cut).origin;
  return {anchor + sloped(plane.origin - anchor), sloped(plane.right), sloped(plane.down)};
}

Plane AtlasViews::at_depth(const Plane& plane, double depth_um) const {
  Cut cut = cut_of(plane);
  cut.depth_um = depth_um;
  return moved_to(plane, cut);
}

Plane AtlasViews::reflected(const Plane& plane) const {
  return jetmatch::reflected(plane, atlas_->midline_um);
}

void AtlasViews::keep_within(Hemisphere extent, const Plane& plane, Image& image) const {
  if (extent == Hemisphere::kWhole) return;
  // The cut edge is as soft as the atlas's own edges.
  const double edge_um = std::max(1.5 * unit_um_, std::hypot(plane.right.ml, plane.down.ml));
  const double gain = (extent == Hemisphere::kRight ? 1 : -1) / edge_um;
  const auto step = static_cast<float>(gain * plane.right.ml);
  for (int y = 0; y < image.rows; ++y) {
    const auto first =
        static_cast<float>(0.5 + gain * (plane({0.5, y + 0.5}).ml - atlas_->midline_um));
    float* row = image[y];
    for (int x = 0; x < image.cols; ++x) {
      row[x] *= std::clamp(first + step * static_cast<float>(x), 0.0F, 1.0F);
    }
  }
}

Image AtlasViews::tissue(const Plane& plane, Hemisphere extent, cv::Size size) const {
  Image image = cut(tissue_, plane, size);
  keep_within(extent, plane, image);
  return image;
}

std::vector<Image> AtlasViews::pictures(const Plane& plane, Hemisphere extent,
                                        cv::Size size) const {
  std::vector<Image> images;
  for (const Volume<float>& reference : references_) {
    keep_within(extent, plane, images.emplace_back(cut(reference, plane, size)));
  }
  return images;
}

std::vector<Image> AtlasViews::close_pictures(const Plane& plane, cv::Size size) const {
  if (close_.empty()) return pictures(plane, Hemisphere::kWhole, size);
  std::vector<Image> images;
  for (const Reference& reference : close_)
    images.push_back(compressed(cut(reference.volume, plane, size)));
  return images;
}

double AtlasViews::close_voxel_um() const {
  const MicronPoint voxel = (close_.empty() ? tissue_ : close_.front().volume).grid.voxel_um;
  return std::cbrt(voxel.ap * voxel.dv * voxel.ml);
}

JetField AtlasViews::jets(const Plane& plane, Hemisphere extent, const GaborTransform& transform,
                          cv::Size size) const {
  return jets_of(transform, pictures(plane, extent, size));
}

}  // namespace jetmatch
