#include "jetmatch/image/glass.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>
#include "jetmatch/image/frame.h"
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// Lengths are shares of the section's size (Spread::size): a hundredth is 20 µm of a mouse's.
// The outline that was found may miss this much of the rim.
constexpr double kRimSlack = 0.08;
// Noise is averaged over this.
constexpr double kGrain = 0.004;
// Smaller holes are vessels or the space between cells, and smaller islands are dust.
constexpr double kSmallestHole = 0.025;
constexpr double kSmallestIsland = 0.08;
// In a small picture, so is any of a pixel or two.
constexpr double kSmallestSpeckPx = 5;
// Fainter stain than this share of the typical is not believed, however clean the glass.
constexpr float kFaintestStain = 0.05F;
// Nor is tissue ever taken for glass above this share.
constexpr float kDensestGlass = 0.4F;
constexpr float kNoiseDeviations = 3;
// Tissue is this many times as dense as this quantile of the glass.
constexpr float kAboveBrightGlass = 1.5F;
constexpr double kBrightGlass = 0.8;
// In standard deviations.
constexpr float kQuartilesApart = 1.35F;
// Tissue ends at this share of the step in density at its edge.
constexpr double kEdgeOfStep = 0.2;
// The share of the tissue that small holes take in a picture of cells alone.
constexpr double kWhollyPatchy = 0.03;
// Where only cells are stained, gaps up to twice this lie between them.
constexpr double kCellSpacing = 0.04;

// Fills small holes and drops small islands in a section of `size`. Returns the holes' area.
double drop_specks(Mask& mask, double size) {
  double pores = 0;
  std::vector<std::vector<cv::Point>> parts;
  std::vector<cv::Vec4i> tree;
  cv::findContours(mask, parts, tree, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  for (int i = 0; i < std::ssize(parts); ++i) {
    const bool is_hole = tree[i][3] >= 0;
    const double side = size * (is_hole ? kSmallestHole : kSmallestIsland);
    const double area = cv::contourArea(parts[i]);
    if (area >= side * side + kSmallestSpeckPx) continue;
    cv::fillPoly(mask, std::vector{parts[i]}, is_hole ? 255 : 0);
    if (is_hole) pores += area;
  }
  return pores;
}

// Glass beside tissue has the noise of the slide, and the tissue's glow.
float glass_ceiling(const Image& density, const Mask& beside) {
  const float glow = quantile(density, 0.5, beside);
  const float noise = quantile(density, 0.75, beside) - quantile(density, 0.25, beside);
  // In a dim picture most of it may have one value, which hides the noise.
  const float brightest = kAboveBrightGlass * quantile(density, kBrightGlass, beside);
  return std::clamp(std::max(glow + kNoiseDeviations * noise / kQuartilesApart, brightest),
                    kFaintestStain, kDensestGlass);
}

}  // namespace

CloseView look_closely(const Image& picture, const Tissue& tissue) {
  const double small_size = spread_of(tissue.mask).size();
  const Mask near = grown(tissue.widest, std::max(2.0, kRimSlack * small_size));
  const Affine2 to_picture =
      Affine2::scaling(1.0 * picture.cols / near.cols, 1.0 * picture.rows / near.rows);
  const double size = small_size * to_picture.a11;
  CloseView view{cv::Rect(mapped_box(cv::boundingRect(near), to_picture)) &
                 cv::Rect({}, picture.size())};
  const auto enlarged = [&](const cv::Mat& small) {
    cv::Mat large;
    cv::resize(small, large, picture.size(), 0, 0, cv::INTER_LINEAR);
    return large(view.box);
  };
  const double gain = (tissue.dark_on_bright ? -1 : 1) / tissue.typical;
  cv::addWeighted(picture(view.box), gain, enlarged(tissue.empty_slide), -gain, 0, view.density);
  const Mask within = enlarged(near) > 127;
  const Image smooth = blurred(view.density, kGrain * size);
  view.faintest = glass_ceiling(smooth, within & (enlarged(grown(tissue.mask, 1)) < 128));
  view.density.setTo(0, ~within);
  if (tissue.sparse) {
    view.covered = enlarged(tissue.mask) > 127;
    view.patchiness = 1;
    return view;
  }
  view.covered = within & (smooth > view.faintest);
  const double stained = cv::countNonZero(view.covered) + 1;
  view.patchiness =
      std::min(1.0, std::pow(drop_specks(view.covered, size) / stained / kWhollyPatchy, 2));
  // Blur spreads the faintest stain beyond the tissue's edge.
  Image step;
  cv::dilate(smooth, step, Mask(5, 5, 255));
  Mask inner;
  cv::erode(view.covered, inner, Mask(5, 5, 255));
  view.covered &= inner | (view.density > kEdgeOfStep * step);
  if (const double spacing = view.patchiness * kCellSpacing * size; spacing > 1) {
    view.covered = distance_from(distance_from(view.covered) > spacing) > spacing;
  }
  drop_specks(view.covered, size);
  if (cv::countNonZero(view.covered) == 0) view.covered = enlarged(tissue.mask) > 127;
  return view;
}

}  // namespace jetmatch
