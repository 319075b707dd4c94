#include "jetmatch/measure/stains.h"

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Less of the light than this is lost in a camera's noise.
constexpr double kLeastLight = 1.0 / 255;
// Bright field is exposed so that even stained tissue has this share of the camera's range.
constexpr double kLeastBrightness = 0.4;
// In pixels. Between them lie the details that are judged: cells and fibres.
constexpr double kDetailSigma = 1.5;
constexpr double kContextSigma = 8;

cv::Mat densities_of(const cv::Mat& pixels, double white) {
  cv::Mat values;
  if (pixels.depth() == CV_8U) {
    Image levels(1, UINT8_MAX + 1);
    for (int i = 0; i < levels.cols; ++i) levels(i) = static_cast<float>(i);
    cv::LUT(pixels, densities_of(levels, white), values);
    return values;
  }
  pixels.convertTo(values, CV_32F);
  const auto least = static_cast<float>(kLeastLight * white);
  for (float& value : std::span(values.ptr<float>(), values.total() * values.channels()))
    value = std::log10(static_cast<float>(white) / (value > least ? value : least));
  return values;
}

}  // namespace

Image optical_density(const cv::Mat& pixels, double white) { return densities_of(pixels, white); }

Image density_of(Dye dye, const cv::Mat& rgb, double white) {
  // Each dye's optical density in red, green and blue.
  const cv::Vec3f hematoxylin = cv::normalize(cv::Vec3f(0.65F, 0.70F, 0.29F));
  const cv::Vec3f dab = cv::normalize(cv::Vec3f(0.27F, 0.57F, 0.78F));
  const cv::Vec3f own = dye == Dye::kDab ? dab : hematoxylin;
  const cv::Vec3f other = dye == Dye::kDab ? hematoxylin : dab;
  const cv::Vec3f apart = own - other * own.dot(other);
  const cv::Vec3f weights = apart / apart.dot(own);
  const cv::Mat3f densities = densities_of(rgb, white);
  Image result(rgb.size());
  std::transform(densities[0], densities[0] + densities.total(), result[0],
                 [&](const cv::Vec3f& density) { return density.dot(weights); });
  return result;
}

bool is_bright_field(std::span<const Image> patches, double full_scale, bool colour) {
  const double level =
      median_of(measured(patches, [&](const Image& p) { return quantile(p, colour ? 0.9 : 0.5); }));
  double top = 0;
  for (const Image& patch : patches) top = std::max(top, cv::norm(patch, cv::NORM_INF));
  // Cameras of 12 and 14 bits store their values in 16.
  double range = std::max(full_scale, top);
  for (const double ceiling : {16383, 4095}) {
    if (top <= ceiling) range = std::min(range, ceiling);
  }
  if (level < kLeastBrightness * range) return false;
  if (colour) return true;
  double skew = 0;
  for (const Image& patch : patches) {
    const Image detail(blurred(patch, kDetailSigma) - blurred(patch, kContextSigma));
    skew += detail.dot(detail.mul(detail));
  }
  return skew < 0;
}

}  // namespace jetmatch
