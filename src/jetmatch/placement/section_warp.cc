#include "jetmatch/placement/section_warp.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include "jetmatch/image/mask.h"

#include "jetmatch/image/tissue.h"

namespace jetmatch {
namespace {

// No part shrinks below this share of its area.
constexpr double kLeastArea = 0.25;
// A landmark has the certainty of this many nodes.
constexpr double kPinCertainty = 1000;
// In a scale's pixels: how far a node may miss the fit before it counts half, and how far from an
// edge of the brain glass is taken for a tear. Nearer than that, it is that edge out of place.
constexpr double kTolerance = 0.9;
constexpr double kTornBeyond = 2;
// The blur of a closeup, in its own pixels.
constexpr double kCloseupBlur = 0.4;
// Tissue may lie unseen where the atlas has this share of it.
constexpr double kThinnestTissue = 0.1;
// An unbent specimen keeps this many canvas pixels of its glass, where its edge fades.
constexpr double kKeptGlass = 6;

Image drawn(const Image& atlas, const cv::Mat2f& positions) {
  Image picture;
  cv::remap(atlas, picture, positions, {}, cv::INTER_LINEAR, cv::BORDER_REPLICATE);
  return picture;
}

// Carries each pixel to its position, and shares it among the four around that. Returns the mean
// and the weight that arrive.
std::pair<Image, Image> carried(const Image& picture, const Image& weight,
                                const cv::Mat2f& positions) {
  Image sums(picture.size(), 0.0F);
  Image weights(picture.size(), 0.0F);
  const Lattice pixels{{}, {1, 1}, picture.cols, picture.rows};
  for (int i = 0; i < pixels.size(); ++i) {
    if (weight(i) <= 0) continue;
    for (const auto& [pixel, share] : pixels.around({positions(i)[0], positions(i)[1]})) {
      const float part = weight(i) * static_cast<float>(share);
      sums(pixel) += part * picture(i);
      weights(pixel) += part;
    }
  }
  return {sums / (weights + 1e-6), cv::min(weights, 1)};
}

Bend on_cells_of(int cell, cv::Size canvas, const Bend& bend) {
  const Lattice lattice{
      {}, {1.0 * cell, 1.0 * cell}, canvas.width / cell + 1, canvas.height / cell + 1};
  Bend result{lattice, lattice.nodes()};
  for (PixelPoint& node : result.shifts) node = bend.shift_at(node);
  return result;
}

// A section at one size of pixel. A torn edge is no edge of the brain, so beyond one, and over
// damage, it is patched with the atlas.
class Patcher {
 public:
  // `unstained` is tissue that looks like glass.
  Patcher(const Mount& mount, const Image& unstained, bool is_part, int shrink) {
    const cv::Size size = mount.size() / shrink;
    const Mask unknown = is_part ? Mask(~mount.tissue()) : Mask(mount.damaged() | ~mount.scanned());
    unseen_ = cv::max(resized(share_of(unknown), size) - unstained, 0);
    glass_ = cv::max(resized(share_of(~unknown & ~mount.tissue()), size) - unstained, 0);
    picture_ = resized(mount.picture(), size).mul(1 - unseen_);
    distance_ = resized(mount.distance(), size) / shrink;
    visible_ = ((distance_ <= 1) | (unstained > 0.5)) & (unseen_ < 0.5);
  }

  // Where a jet sees the section, or its outline.
  [[nodiscard]] const Mask& visible() const { return visible_; }

  // `solid` is where the atlas has tissue.
  [[nodiscard]] Image patched(const Image& atlas, const Image& solid) const {
    const Image from_edges = cv::max(distance_from(solid < 0.5), distance_);
    const Image foreign = cv::min(cv::max(from_edges / kTornBeyond - 1, 0), 1);
    return picture_ + atlas.mul(unseen_ + glass_.mul(foreign));
  }

 private:
  Image picture_;
  Image distance_;
  Image unseen_;
  Image glass_;
  Mask visible_;
};

}  // namespace

SectionWarp::SectionWarp(const AtlasViews& views, const WarpTask& task, int atlas_shrink,
                         const Tints& series, Bend start)
    : task_(task),
      atlas_shrink_(atlas_shrink),
      series_(series),
      mount_(views, task.specimen, task.pieces, task.fit),
      atlas_(
          views,
          task.fit.plane * mount_.to_image() * Affine2::scaling(2 * atlas_shrink, 2 * atlas_shrink),
          mount_.size() / (2 * atlas_shrink)),
      reach_(views.tissue(task.fit.plane * mount_.to_image() * Affine2::scaling(4, 4),
                          task.fit.extent, mount_.size() / 4)),
      bend_(std::move(start)) {}

Mask SectionWarp::taken(int shrink) const {
  const cv::Mat2f positions = mount_.positions(bend_, shrink);
  const Image tissue = resized(share_of(mount_.tissue()), positions.size());
  // Glass counts too, so that it is taken where two stretches of it meet.
  return drawn(carried(tissue, 0.3 + 0.7 * tissue, positions).second, positions) > 0.5;
}

Image SectionWarp::blank(int shrink) const {
  const cv::Size size = mount_.size() / shrink;
  Image blank = resized(share_of(mount_.scanned() & ~mount_.tissue() & ~mount_.damaged()), size);
  blank.setTo(0, laid(reach_, shrink) < kThinnestTissue);
  if (task_.specimen.is_part()) blank.setTo(0, ~hull_of(resized(mount_.distance(), size) < shrink));
  return blank;
}

Image SectionWarp::unstained(int shrink) const {
  constexpr double kNegligible = 0.02;
  if (closeup().patchiness < kNegligible) return {mount_.size() / shrink, 0.0F};
  return closeup().patchiness * blank(shrink);
}

Image SectionWarp::laid(const Image& on_plane, int shrink) const {
  return drawn(resized(on_plane, mount_.size() / shrink), mount_.positions(bend_, shrink));
}

Restainer::Likeness SectionWarp::restained() const {
  const int shrink = 2 * atlas_shrink_;
  const cv::Size size = mount_.size() / shrink;
  const cv::Mat2f positions = mount_.positions(bend_, shrink);
  // Glass shows the shade of a ventricle, and of nothing else.
  Image hollow = drawn(resized(atlas_.tissue() - atlas_.solid(), size), positions);
  hollow.setTo(0, resized(share_of(mount_.damaged() | ~mount_.scanned()), size) > 0);
  const Image tissue = resized(share_of(mount_.tissue()), size) + unstained(shrink);
  const Image present = cv::max(tissue.mul(tissue), hollow);
  const auto [section, weights] = carried(resized(mount_.picture(), size), present, positions);
  return atlas_.like(section, weights, series_, !task_.specimen.is_part());
}

Specimen SectionWarp::unbent() const {
  const cv::Size size = mount_.size() / 2;
  const cv::Mat2f positions = mount_.positions(bend_, 2);
  const Image near = share_of(resized(mount_.distance(), size) < kKeptGlass);
  const Image picture =
      carried(resized(uncompressed(mount_.picture()), size), near, positions).first;
  const Image tissue = carried(resized(share_of(mount_.tissue()), size), near, positions).first;
  return task_.specimen.rearranged(picture, without_holes(closed(tissue > 0.4, 2)),
                                   mount_.to_image() * Affine2::scaling(2, 2));
}

std::vector<NodeFlow> SectionWarp::pins() const {
  const Plane plane = task_.fit.plane * mount_.to_image();
  std::vector<NodeFlow> pins;
  for (const auto& [pixel, point] : task_.landmarks) {
    const PixelPoint p = mount_.to_image().inverse()(pixel);
    const PixelPoint miss = plane.project(point) - mount_.moved(p, bend_);
    pins.push_back({p, p + mount_.within_piece(p, miss), {kPinCertainty, 0, kPinCertainty}});
  }
  return pins;
}

SectionWarp::Evidence SectionWarp::fit(const WarpScale& scale, ResidualMeter& meter) {
  const cv::Size size = mount_.size() / scale.shrink;
  bend_ = on_cells_of(scale.cell, mount_.size(), bend_);
  const Image painting = blurred(resized(restained().picture, size),
                                 kCloseupBlur * std::max(mount_.detail(), 1.0) / scale.shrink);
  const Image solid = resized(atlas_.solid(), size);
  const Bonds bonds = mount_.bonds(bend_.lattice, scale.shrink * distance_from(solid < 0.5));
  const Patcher section(mount_, unstained(scale.shrink), task_.specimen.is_part(), scale.shrink);
  const Elasticity elasticity{scale.stretching / scale.cell, scale.bending / scale.cell,
                              kTolerance * scale.shrink};
  const Affine2 to_canvas =
      Affine2::scaling(scale.shrink, scale.shrink) * Affine2::translation({0.5, 0.5});
  const double nodes_to_a_cell = std::pow(1.0 * scale.cell / scale.node_spacing, 2);

  Evidence evidence;
  for (int round = 0; round < scale.rounds; ++round) {
    const cv::Mat2f positions = mount_.positions(bend_, scale.shrink);
    const Image predicted = drawn(painting, positions);
    evidence.residual =
        meter.measure(section.patched(predicted, drawn(solid, positions)), predicted,
                      section.visible(), scale.node_spacing / scale.shrink);
    for (NodeFlow& node : evidence.residual.flow)
      node = {to_canvas(node.from), to_canvas(node.to), node.certainty.times(1 / nodes_to_a_cell)};
    evidence.fit = fit_elastic(bend_, evidence.residual.flow, elasticity, bonds, pins());
    bend_ = evidence.fit.bend;
    bend_.unfold(kLeastArea, [&](int node) { return bonds.hold_cell(node); });
  }
  return evidence;
}

}  // namespace jetmatch
