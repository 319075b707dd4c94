#include "jetmatch/placement/warp_error.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// Bends of one size, as real sections that were distorted and placed again show them.
struct Detail {
  // In cells.
  double reach;
  // Along each axis where nothing can be measured, in square canvas pixels.
  double variance;
  // Support of 1 at every node divides that by one more than this.
  double worth;
};
constexpr std::array kDetails = {Detail{1, 2, 30}, Detail{3, 9, 100}};
// What is added where tissue is unmatched.
constexpr double kUnmatchedVariance = 35;
// Along a straight edge, jets claim this share of the support that they have across it.
constexpr double kLeak = 0.15;

// Agreement is pooled over this many cells, with a little of the usual, which is all there is where
// nothing is expected.
constexpr double kAgreementReach = 2;
constexpr double kUsualAgreement = 0.7;
constexpr double kUsualWeight = 0.07;
// Tissue is unmatched below this agreement, or this share of that of the section's better parts.
// The parts of a patchy stain differ more.
constexpr double kLeastAgreement = 0.2;
constexpr double kLeastShare = 0.65;
constexpr double kLeastPatchyShare = 0.4;
constexpr double kBetterParts = 0.7;

// Support across an edge says nothing along it, so each direction is judged by itself.
Image variance_left(const cv::Mat3f& support, const Detail& detail) {
  cv::Mat3f pooled;
  cv::GaussianBlur(support, pooled, {}, detail.reach, 0, cv::BORDER_CONSTANT);
  Image variance(support.size());
  std::transform(pooled.begin(), pooled.end(), variance.begin(), [&](const cv::Vec3f& c) {
    const double mean = (c[0] + c[2]) / 2;
    const double spread = std::hypot((c[0] - c[2]) / 2, c[1]);
    const double strong = mean + spread;
    const double weak = std::max(0.0, mean - spread - kLeak * strong);
    return detail.variance * (1 / (1 + detail.worth * strong) + 1 / (1 + detail.worth * weak));
  });
  return variance;
}

// Nodes lie on the corners of the cells that divide an image.
Image at_nodes(const Image& image, cv::Size nodes) {
  Image framed;
  cv::copyMakeBorder(resized(image, (nodes - cv::Size(1, 1)) * 2), framed, 1, 1, 1, 1,
                     cv::BORDER_REPLICATE);
  return resized(framed, nodes);
}

Image agreement_in(const Residual& residual, cv::Size nodes) {
  return (blurred(at_nodes(residual.confirmed, nodes), kAgreementReach) +
          kUsualWeight * kUsualAgreement) /
         (blurred(at_nodes(residual.expected, nodes), kAgreementReach) + kUsualWeight);
}

}  // namespace

WarpError error_of(const SectionWarp& warp, const Residual& coarse,
                   const SectionWarp::Evidence& fine) {
  const cv::Size nodes(fine.fit.bend.lattice.columns, fine.fit.bend.lattice.rows);
  const Image brain = at_nodes(warp.laid(warp.atlas().tissue(), 4), nodes);
  Image tissue = at_nodes(share_of(warp.mount().tissue()), nodes);
  // A crop shows no glass, so what lies beyond the brain may be that.
  if (warp.closeup().faintest == 0) tissue = tissue.mul(brain);
  const Image agreement = (agreement_in(coarse, nodes) + agreement_in(fine.residual, nodes)) / 2;
  const double share = std::lerp(kLeastShare, kLeastPatchyShare, warp.closeup().patchiness);
  const double least =
      std::max(kLeastAgreement, share * quantile(agreement, kBetterParts, tissue > 0.5));
  const Mask astray = blurred(tissue.mul(brain), 1) < 0.4 * blurred(tissue, 1);

  WarpError error;
  error.unmatched = opened((tissue > 0) & ((agreement < least) | astray), 1) & (tissue > 0.3);
  error.unmatched_share = tissue.dot(share_of(error.unmatched)) / (cv::sum(tissue)[0] + 1e-9);

  cv::Mat3f support(nodes);
  std::ranges::transform(fine.fit.support, support[0],
                         [](const Certainty& c) { return cv::Vec3d(c.xx, c.xy, c.yy); });
  Image variance = kUnmatchedVariance * blurred(share_of(error.unmatched), 1);
  for (const Detail& detail : kDetails) variance += variance_left(support, detail);
  cv::sqrt(variance, error.distance);
  return error;
}

}  // namespace jetmatch
