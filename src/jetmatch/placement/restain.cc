#include "jetmatch/placement/restain.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include "jetmatch/image/mask.h"
#include "jetmatch/image/tissue.h"

namespace jetmatch {
namespace {

// Labels along each side of a pixel.
constexpr int kLabelsPerPixel = 2;
// A region moves halfway to its own mean once so many square units of it have been seen. The mean
// of less mostly shows what it has been laid on by mistake, and one section's mistakes add up.
constexpr float kHalfBeliefInSeries = 10;
constexpr float kHalfBeliefInSection = 100;
// A section lies this far off the labels, in pixels, which blurs their tints in it.
constexpr double kMisfitBlur = 1;
// Staining is uneven over this many units and more, which is no region's own doing.
constexpr double kUnevenUnits = 2.5;
// The hemispheres are alike only to this many units. A pixel near the midline is its own twin, so
// twins count fully only at this distance.
constexpr double kTwinBlurUnits = 0.7;
constexpr double kNearestTwinUnits = 7;
// Each hemisphere moves towards the other, so only part of what they share is drawn.
constexpr double kTwinShare = 0.6;
constexpr double kMostTwinLikeness = 0.5;
// This share of each region's mean in the references is drawn with the labels' sharp edges, in
// place of the references' own blur in pixels.
constexpr float kSharpShare = 0.8F;
constexpr double kReferenceBlur = 0.7;
// Pixels of more units than this are no finer than the references.
constexpr double kCoarsestSharp = 0.7;
// The edge of a section that is seen lies this many units beyond its half-tone.
constexpr double kRimUnits = 0.15;

// By least squares.
Image mixture_like(std::span<const Image> ingredients, const Image& section, const Image& present) {
  const int count = static_cast<int>(ingredients.size());
  // The ridge is the weight of one pixel, and settles ingredients that are alike.
  cv::Mat1d normal = cv::Mat1d::eye(count, count);
  cv::Mat1d pull(count, 1);
  for (int a = 0; a < count; ++a) {
    const Image counted = ingredients[a].mul(present);
    pull(a) = counted.dot(section);
    for (int b = 0; b < count; ++b) normal(a, b) += counted.dot(ingredients[b]);
  }
  cv::Mat1d amounts;
  cv::solve(normal, pull, amounts, cv::DECOMP_CHOLESKY);
  Image mixture(section.size(), 0.0F);
  for (int a = 0; a < count; ++a) cv::scaleAdd(ingredients[a], amounts(a), mixture, mixture);
  return mixture;
}

// As `blurred`, but quick for a wide blur.
Image widely_blurred(const Image& image, double sigma_px) {
  constexpr int kShrink = 4;
  return resized(blurred(resized(image, image.size() / kShrink), sigma_px / kShrink), image.size());
}

Affine2 to_twin_on(const Plane& plane, const AtlasViews& views) {
  const Plane twin = views.reflected(plane);
  const PixelPoint corner = plane.project(twin.origin);
  const PixelPoint right = plane.project(twin({1, 0})) - corner;
  const PixelPoint down = plane.project(twin({0, 1})) - corner;
  return {right.x, down.x, corner.x, right.y, down.y, corner.y};
}

}  // namespace

Tints& Tints::operator+=(const Tints& more) {
  sums.resize(std::max(sums.size(), more.sums.size()));
  areas.resize(sums.size());
  for (std::size_t region = 0; region < more.sums.size(); ++region) {
    sums[region] += more.sums[region];
    areas[region] += more.areas[region];
  }
  return *this;
}

Restainer::Restainer(const AtlasViews& views, const Plane& plane, cv::Size size)
    : ingredients_(views.close_pictures(plane, size)),
      labels_(cut(views.atlas().labels,
                  plane * Affine2::scaling(1.0 / kLabelsPerPixel, 1.0 / kLabelsPerPixel),
                  size * kLabelsPerPixel)),
      regions_(views.atlas().ontology.size()),
      pixel_units_(plane.pixel_um() / views.unit_um()),
      to_twin_(to_twin_on(plane, views)) {
  const auto share = [&](TissueClass wanted) {
    std::vector<float> shades;
    for (const TissueClass kind : views.classes()) shades.push_back(kind == wanted ? 1 : 0);
    return painted(shades);
  };
  // The labels have the sharper edge, but may leave out white matter and follow nerves.
  const Image rough = resized(views.tissue(plane, Hemisphere::kWhole, size), labels_.size());
  tissue_ = 1 - share(TissueClass::kNone);
  tissue_.setTo(1, rough > 0.9);
  tissue_.setTo(0, rough < 0.05);
  const Image hollow = share(TissueClass::kVentricle);
  solid_ = cv::max(tissue_ - hollow, 0);
  // A reference fades towards the brain's edge only because its voxels are large.
  const double voxel_px = views.close_voxel_um() / views.unit_um() / pixel_units_;
  const Image fading = cv::max(compressed(blurred(resized(tissue_, size), voxel_px / 2)), 0.3);
  for (Image& reference : ingredients_) reference /= fading;
  ingredients_.push_back(resized(share(TissueClass::kFibres), size));
  ingredients_.push_back(resized(hollow, size));
  ingredients_.emplace_back(size, 1.0F);
}

Image Restainer::painted(std::span<const float> shades) const {
  Image picture(labels_.size());
  std::transform(labels_[0], labels_[0] + labels_.total(), picture[0],
                 [&](RegionIndex region) { return shades[region]; });
  return picture;
}

Tints Restainer::tints_in(const Image& values, const Image& counted) const {
  const auto label_area = static_cast<float>(std::pow(pixel_units_ / kLabelsPerPixel, 2));
  Tints tints{std::vector<float>(regions_), std::vector<float>(regions_)};
  for (int y = 0; y < labels_.rows; ++y) {
    const RegionIndex* regions = labels_[y];
    const float* weights = counted[y / kLabelsPerPixel];
    const float* row = values[y / kLabelsPerPixel];
    // Summed by runs, since each addition to a table would wait for the last.
    for (int x = 0; x < labels_.cols;) {
      const RegionIndex region = regions[x];
      float sum = 0;
      float area = 0;
      for (; x < labels_.cols && regions[x] == region; ++x) {
        const float weight = weights[x / kLabelsPerPixel];
        sum += weight * row[x / kLabelsPerPixel];
        area += weight;
      }
      if (area == 0) continue;
      tints.sums[region] += label_area * sum;
      tints.areas[region] += label_area * area;
    }
  }
  return tints;
}

// The other hemisphere has the same stain, and a distortion of its own.
Image Restainer::echo_of_twin(const Image& rest) const {
  // A sagittal section has none.
  if (to_twin_.determinant() > 0) return {rest.size(), 0.0F};
  const Image detail = blurred(rest, kTwinBlurUnits / pixel_units_) -
                       widely_blurred(rest, 3 * kUnevenUnits / pixel_units_);
  Image twin = warped(detail, to_twin_, rest.size());
  for (int y = 0; y < twin.rows; ++y) {
    for (int x = 0; x < twin.cols; ++x) {
      const PixelPoint p{x + 0.5, y + 0.5};
      twin(y, x) *= static_cast<float>(
          std::min(1.0, pixel_units_ * length(to_twin_(p) - p) / kNearestTwinUnits));
    }
  }
  return kTwinShare *
         std::clamp(twin.dot(detail) / (twin.dot(twin) + 1e-6), 0.0, kMostTwinLikeness) * twin;
}

Restainer::Likeness Restainer::like(const Image& section, const Image& present, const Tints& series,
                                    bool on_empty_slide) const {
  const cv::Size size = section.size();
  const Image inside = resized(tissue_, size);
  const Image counted = present.mul(share_of(inside > 0.9));
  Image mixture = mixture_like(ingredients_, section, counted);

  std::vector<float> shades(regions_);
  for (std::size_t region = 0; region < series.sums.size(); ++region)
    shades[region] = series.sums[region] / (series.areas[region] + kHalfBeliefInSeries);
  const Image rest = section - mixture - blurred(resized(painted(shades), size), kMisfitBlur);
  const double uneven_px = kUnevenUnits / pixel_units_;
  const Image uneven =
      widely_blurred(rest.mul(counted), uneven_px) / (widely_blurred(counted, uneven_px) + 1e-3);
  Tints own = tints_in(rest - uneven, counted);
  mixture += echo_of_twin(rest.mul(counted));

  const float share = pixel_units_ < kCoarsestSharp ? kSharpShare : 0;
  const Tints means = tints_in(mixture, inside);
  std::vector<float> sharp(regions_, share * static_cast<float>(cv::mean(mixture, counted > 0)[0]));
  for (std::size_t region = 0; region < regions_; ++region) {
    if (region != kOutside && means.areas[region] > 0)
      sharp[region] = share * means.sums[region] / means.areas[region];
    const float before = shades[region];
    shades[region] += sharp[region] + own.sums[region] / (own.areas[region] + kHalfBeliefInSection);
    own.sums[region] += before * own.areas[region];
  }
  mixture -= blurred(resized(painted(sharp), size), kReferenceBlur);
  const Image picture = resized(mixture, labels_.size()) + painted(shades);
  if (!on_empty_slide) return {picture, std::move(own)};
  const double rim = std::min(1.0, kRimUnits * kLabelsPerPixel / pixel_units_);
  return {picture.mul((1 - rim) * tissue_ + rim * share_of(eroded(tissue_ > 0.5, 1))),
          std::move(own)};
}

}  // namespace jetmatch
