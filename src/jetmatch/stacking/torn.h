#pragma once

#include "jetmatch/registration/jigsaw.h"
#include "jetmatch/stacking/slice.h"

namespace jetmatch::serial {

// One section as it lies on its slide, and as it would be with its fragments moved.
class TornSlice {
 public:
  // `slice` has not been mended.
  TornSlice(Slice slice, Shade shade);

  [[nodiscard]] const Slice& slice() const { return slice_; }
  [[nodiscard]] const Shade& shade() const { return shade_; }
  [[nodiscard]] const Jigsaw& jigsaw() const { return jigsaw_; }

  // Motions are as Jigsaw takes them.
  [[nodiscard]] Slice moved(std::span<const Affine2> motions) const;
  // The same, but no piece brings along glass that would hide the tissue of another.
  [[nodiscard]] Slice mended(std::span<const Affine2> motions) const;

 private:
  Slice slice_;
  Shade shade_;
  Contours covered_;
  Jigsaw jigsaw_;
};

// Where a shade, or a rendering of one, shows tissue and not glass.
[[nodiscard]] Mask tissue_in(const Image& shade);

}  // namespace jetmatch::serial
