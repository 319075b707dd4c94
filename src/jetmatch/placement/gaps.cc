#include "jetmatch/placement/gaps.h"

#include <opencv2/imgproc.hpp>

#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/placement/restain.h"

namespace jetmatch {
namespace {

// The canvas has the midline down its middle, and holds any brain.
constexpr double kPixelUnits = 0.4;
constexpr int kSide = 400;
// In its pixels: half the widest notch, and how far the fit may miss a ventricle or a twin.
constexpr double kWidestNotch = 16;
constexpr double kMisfit = 4;

}  // namespace

std::vector<Gap> one_sided_gaps(const Specimen& specimen, const Mapping& pieces, const Fit& fit,
                                const AtlasViews& views) {
  const cv::Size size(kSide, kSide);
  const Plane upright = views.upright(views.cut_of(fit.plane));
  MicronPoint middle = fit.plane(specimen.spreads().front().centre);
  middle.ml = views.atlas().midline_um;
  const double pixel_um = kPixelUnits * views.unit_um();
  const Plane canvas = upright * Affine2::translation(upright.project(middle)) *
                       Affine2::scaling(pixel_um, pixel_um) *
                       Affine2::translation({-kSide / 2.0, -kSide / 2.0});
  Contours outlines = specimen.closeup().covered;
  for (auto& outline : outlines) {
    for (PixelPoint& p : outline) p = canvas.project(fit.plane(pieces(p)));
  }
  const Mask tissue = enclosed(outlines, {}, size);
  const Mask gaps = (distance_from(distance_from(tissue) > kWidestNotch) > kWidestNotch) & ~tissue;
  Mask twin;
  cv::flip(tissue & ~grown(opened(gaps, 1), kMisfit), twin, 1);
  const Restainer atlas(views, canvas * Affine2::scaling(2, 2), size / 2);
  const Mask natural =
      (atlas.solid() < 0.5) | grown(atlas.tissue() - atlas.solid() > 0.5, kMisfit / 2);

  cv::Mat1i labels;
  cv::Mat1i stats;
  cv::Mat1d centres;
  const int count =
      cv::connectedComponentsWithStats(opened(gaps & twin & ~natural, 1), labels, stats, centres);
  std::vector<Gap> found;
  for (int i = 1; i < count; ++i) {
    found.push_back({canvas({centres(i, 0) + 0.5, centres(i, 1) + 0.5}),
                     kPixelUnits * kPixelUnits * stats(i, cv::CC_STAT_AREA)});
  }
  return found;
}

}  // namespace jetmatch
