#include "jetmatch/placement/counted_tissue.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// Stain shows reliably at this many times the faintest that can be told from glass. A patchy stain
// needs this compressed density, and none needs more.
constexpr double kSurelyVisible = 2;
constexpr double kVisibleInPatches = 0.6;
// Canvas pixels to a pixel of the decision, and pixels of the outline to one of the canvas.
constexpr int kShrink = 2;
constexpr int kFiner = 2;
// Tissue ends at glass in a step of at least this many times the faintest stain. Where it is dimmer
// all round, as deep in a block or at a tile's edge, it has only faded from sight.
constexpr double kClearStep = 5;
// In pixels of the decision.
constexpr double kSurroundings = 4;

// The mean of the tissue near each place, and 1 far from any.
Image stain_around(const Mount& mount) {
  const cv::Size size = mount.size() / kShrink;
  const Image sound = share_of(resized(share_of(mount.tissue()), size) > 0.99);
  return (blurred(resized(mount.picture(), size).mul(sound), kSurroundings) + 1e-4) /
         (blurred(sound, kSurroundings) + 1e-4);
}

}  // namespace

Contours counted_tissue(const SectionWarp& warp) {
  const Closeup& closeup = warp.closeup();
  const Mount& mount = warp.mount();
  const Restainer& atlas = warp.atlas();
  const Image& brain = closeup.patchiness > 0.5 ? atlas.tissue() : atlas.solid();
  Mask unseen =
      (warp.blank(kShrink) > 0.5) & (warp.laid(brain, kShrink) > 0.7) & ~warp.taken(kShrink);
  if (!closeup.sparse && cv::countNonZero(opened(unseen, 1)) > 0) {
    const double visible =
        kSurelyVisible * closeup.faintest + closeup.patchiness * kVisibleInPatches;
    const Mask pale =
        warp.laid(warp.restained().picture, kShrink) < std::min(visible, kVisibleInPatches);
    unseen &=
        pale | (stain_around(mount) < std::min(kClearStep * closeup.faintest, kVisibleInPatches));
  }
  unseen = opened(unseen, 1);
  if (cv::countNonZero(unseen) == 0) return closeup.covered;

  const Mask seen = resized(share_of(mount.tissue()), unseen.size()) > 0.5;
  const Mask joined = unseen | (closed(unseen | seen, 2) & grown(unseen, 3));
  const cv::Size size = mount.size() * kFiner;
  const Affine2 to_image = mount.to_image() * Affine2::scaling(1.0 / kFiner, 1.0 / kFiner);
  const Mask all =
      (resized(share_of(joined), size) > 0.5) | enclosed(closeup.covered, to_image.inverse(), size);
  return transformed(outlines_of(all), to_image);
}

}  // namespace jetmatch
