#include "jetmatch/placement/restain.h"

#include <opencv2/core.hpp>

#include "jetmatch/image/tissue.h"

namespace jetmatch {
namespace {

// Labels along each side of a pixel.
constexpr int kLabelsPerPixel = 2;
// A region of this many pixels moves halfway to its own mean. That of a smaller one mostly shows
// what it has been laid on by mistake.
constexpr double kHalfBeliefPixels = 40;
// Sections are about this blurred at the size that we keep, in pixels.
constexpr double kSectionBlur = 0.9;

// By least squares.
Image mixture_like(std::span<const Image> ingredients, const Image& section, const Mask& present) {
  const int count = static_cast<int>(ingredients.size());
  // The ridge is the weight of one pixel, and settles ingredients that are alike.
  cv::Mat1d normal = cv::Mat1d::eye(count, count);
  cv::Mat1d pull(count, 1);
  for (int a = 0; a < count; ++a) {
    Image counted(section.size(), 0.0F);
    ingredients[a].copyTo(counted, present);
    pull(a) = counted.dot(section);
    for (int b = 0; b < count; ++b) normal(a, b) += counted.dot(ingredients[b]);
  }
  cv::Mat1d amounts;
  cv::solve(normal, pull, amounts, cv::DECOMP_CHOLESKY);
  Image mixture(section.size(), 0.0F);
  for (int a = 0; a < count; ++a) cv::scaleAdd(ingredients[a], amounts(a), mixture, mixture);
  return mixture;
}

}  // namespace

Restainer::Restainer(const AtlasViews& views, const Plane& plane, cv::Size size)
    : tissue_(views.tissue(plane, Hemisphere::kWhole, size)),
      ingredients_(views.pictures(plane, Hemisphere::kWhole, size)),
      labels_(cut(views.atlas().labels,
                  plane * Affine2::scaling(1.0 / kLabelsPerPixel, 1.0 / kLabelsPerPixel),
                  size * kLabelsPerPixel)),
      regions_(views.atlas().ontology.size()) {
  // Compression moves a soft edge outwards, as it has moved the section's.
  ingredients_.push_back(compressed(tissue_));
}

Image Restainer::like(const Image& section, const Mask& present, bool on_empty_slide) const {
  std::vector<Image> ingredients = ingredients_;
  if (!on_empty_slide) ingredients.emplace_back(section.size(), 1.0F);
  const Image mixture = mixture_like(ingredients, section, present);

  const Image rest = section - mixture;
  std::vector<float> offsets(regions_);
  std::vector<float> counts(regions_, kHalfBeliefPixels * kLabelsPerPixel * kLabelsPerPixel);
  const auto for_each_label = [&](const auto& visit) {
    for (int y = 0; y < labels_.rows; ++y) {
      const RegionIndex* row = labels_[y];
      for (int x = 0; x < labels_.cols; ++x) {
        if (row[x] != kOutside) visit(row[x], y / kLabelsPerPixel, x / kLabelsPerPixel);
      }
    }
  };
  for_each_label([&](RegionIndex region, int y, int x) {
    if (present(y, x) == 0) return;
    offsets[region] += rest(y, x);
    ++counts[region];
  });
  for (std::size_t region = 0; region < regions_; ++region) {
    offsets[region] /= counts[region] * kLabelsPerPixel * kLabelsPerPixel;
  }
  Image tints(section.size(), 0.0F);
  for_each_label([&](RegionIndex region, int y, int x) { tints(y, x) += offsets[region]; });
  return mixture + blurred(tints, kSectionBlur);
}

}  // namespace jetmatch
