#pragma once

#include "jetmatch/placement/section_warp.h"

namespace jetmatch {

// What is kept of a section while the rest of its series catches up.
struct RoughWarp {
  Bend bend;
  Tints tints;
};

// As in Placement, but the error is that within the plane alone.
struct Warp {
  Mapping mapping;
  Contours tissue;
  ErrorMap error;
  Contours unmatched;
  // Of the tissue.
  double unmatched_share = 0;
};

// Bends the atlas onto sections within their planes, from coarse structure to fine. Tissue is
// elastic and glass holds nothing together, so tears close and ventricles give way. Any number of
// threads may use one at once.
class Warper {
 public:
  explicit Warper(const AtlasViews& views);

  // The specimen without its broadest bends, which could pass for a tilt.
  [[nodiscard]] Specimen unbent(const WarpTask& task);
  [[nodiscard]] RoughWarp rough(const WarpTask& task);
  // `tints` are those of the whole series. The result is for the specimen's image resized to `box`.
  [[nodiscard]] Warp fine(const WarpTask& task, const RoughWarp& start, const Tints& tints,
                          cv::Size box);

 private:
  const AtlasViews& views_;
  ResidualMeter meter_;
};

}  // namespace jetmatch
