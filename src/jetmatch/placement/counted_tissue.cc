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

}  // namespace

Contours counted_tissue(const SectionWarp& warp) {
  const Closeup& closeup = warp.closeup();
  const Mount& mount = warp.mount();
  const Restainer& atlas = warp.atlas();
  const Image& brain = closeup.patchiness > 0.5 ? atlas.tissue() : atlas.solid();
  Mask unseen = (warp.blank(kShrink) > 0.5) & (warp.laid(brain, kShrink) > 0.7);
  if (!closeup.sparse && cv::countNonZero(opened(unseen, 1)) > 0) {
    const double visible =
        kSurelyVisible * closeup.faintest + closeup.patchiness * kVisibleInPatches;
    unseen &= warp.laid(warp.restained().picture, kShrink) < std::min(visible, kVisibleInPatches);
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
