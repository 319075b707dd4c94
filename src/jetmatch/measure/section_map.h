#pragma once

#include <span>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/atlas/paint.h"
#include "jetmatch/geometry/affine.h"
#include "jetmatch/image/image.h"
#include "jetmatch/study/placement.h"

namespace jetmatch {

// One side of one region: twice its RegionIndex, plus one on the animal's right.
using Zone = int;
inline constexpr Zone kNoZone = 0;
constexpr Zone zone_of(RegionIndex region, bool right) { return 2 * region + (right ? 1 : 0); }
constexpr RegionIndex region_of(Zone zone) { return static_cast<RegionIndex>(zone / 2); }
constexpr bool is_right(Zone zone) { return zone % 2 == 1; }

// A whole section at a resolution that suits the atlas's labels, however large its image is.
struct Overview {
  cv::Mat1i zones;
  Affine2 to_image;
  // Of the labels' voxels, in these pixels: the length of the steps that outlines smooth away.
  double voxel_side = 1;
};

// What each pixel position of an image shows of one placed section.
class SectionMap {
 public:
  // `to_box` maps the image's pixels to the placement's, by scale and shift. A placement with no
  // tissue outlines is taken to fill its box. Keeps references to `atlas` and `placement`.
  // `damage` is in the placement's pixels. A caller with many sections saves time by giving
  // `classes`, which are classify(atlas.ontology).
  SectionMap(const Atlas& atlas, const Placement& placement, cv::Size box, const Affine2& to_box,
             const Contours& damage = {}, std::span<const TissueClass> classes = {});

  [[nodiscard]] MicronPoint atlas_point(PixelPoint p) const;
  // Glass counts as tissue where it is within the tissue's convex hull and the atlas has a
  // ventricle.
  [[nodiscard]] bool on_tissue(PixelPoint p) const;
  // Such a place is not on_tissue.
  [[nodiscard]] bool is_damaged(PixelPoint p) const;
  // kNoZone off the tissue, and where the atlas has no label.
  [[nodiscard]] Zone zone_at(PixelPoint p) const;

  // Gives each pixel of `zones` that has none the zone at its centre.
  void paint(cv::Mat1i& zones, const Affine2& to_image) const;
  [[nodiscard]] Overview overview() const;

  // The image pixels that the section's box touches.
  [[nodiscard]] cv::Rect extent() const { return covered({}); }
  // The size of an image pixel in the atlas, on average.
  [[nodiscard]] double pixel_um() const;
  // By zone, in square microns: of the atlas, or of the specimen if a pixel's area is given.
  [[nodiscard]] std::vector<double> areas(std::optional<double> specimen_pixel_um2) const;

 private:
  [[nodiscard]] const Piece& piece_at(PixelPoint p) const;
  [[nodiscard]] cv::Rect covered(const Affine2& to_image) const;
  // Whether a pixel with this value in `tissue_` takes the region that the atlas has there.
  [[nodiscard]] bool shows(std::uint8_t ground, RegionIndex region) const;

  const Atlas& atlas_;
  const Placement& placement_;
  // A copy, so that its tables last only as long as this map.
  Mapping mapping_ = placement_.mapping;
  Affine2 to_box_;
  cv::Rect2d extent_;  // Of the box, in the image.
  // 255 on tissue, 1 on glass that may be a ventricle, and otherwise 0.
  Mask tissue_;
  // By region. Empty unless the tissue is exact.
  std::vector<TissueClass> classes_;
  // The index of each pixel's piece. Empty if there is but one.
  cv::Mat1w pieces_;
  Mask damage_;
  Affine2 to_tissue_;
};

}  // namespace jetmatch
