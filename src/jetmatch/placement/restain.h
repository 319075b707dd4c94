#pragma once

#include <span>
#include <vector>

#include "jetmatch/atlas/cut.h"
#include "jetmatch/placement/atlas_views.h"

namespace jetmatch {

// How much darker or paler each region is in a stain than the atlas's references predict.
struct Tints {
  // By region: summed over `areas`, which are in square units of the atlas. Empty if unknown.
  std::vector<float> sums;
  std::vector<float> areas;

  Tints& operator+=(const Tints& more);
};

// One plane of the atlas, which can be drawn as if it had a section's own stain.
//
// Stains differ in which side of a boundary is darker, and in which boundaries show at all. Matched
// to a template, a section's edges would be pulled onto the wrong ones.
class Restainer {
 public:
  // A section is given to it in the pixels of `plane`. It draws twice as finely.
  Restainer(const AtlasViews& views, const Plane& plane, cv::Size size);

  // How much of each drawn pixel is brain, and brain other than ventricle.
  [[nodiscard]] const Image& tissue() const { return tissue_; }
  [[nodiscard]] const Image& solid() const { return solid_; }

  struct Likeness {
    Image picture;
    // What this section alone says.
    Tints tints;
  };
  // The mixture of the atlas's references that is most like `section`, with each region then moved
  // towards its tint in the series and in this section, and with what the two hemispheres share
  // beyond that. `section` lies roughly on the plane, and each pixel counts by `present`. Around
  // the brain is 0 if it lies `on_empty_slide`.
  [[nodiscard]] Likeness like(const Image& section, const Image& present, const Tints& series,
                              bool on_empty_slide) const;

 private:
  [[nodiscard]] Image painted(std::span<const float> shades) const;
  [[nodiscard]] Tints tints_in(const Image& values, const Image& counted) const;
  [[nodiscard]] Image echo_of_twin(const Image& rest) const;

  Image tissue_;
  Image solid_;
  // Each reference, then fibres, ventricles and an even stain.
  std::vector<Image> ingredients_;
  LabelImage labels_;
  std::size_t regions_;
  // The side of a section's pixel.
  double pixel_units_;
  // From each pixel to its twin in the other hemisphere.
  Affine2 to_twin_;
};

}  // namespace jetmatch
