#include "jetmatch/shapes/fitted_image.h"

#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

// Lines are the rare extreme of a drawing, so they give its histogram a tail on their side.
bool lines_are_dark(const Image& image) {
  const double mean = cv::mean(image)[0];
  double skew = 0;
  for (const float value : image) skew += (value - mean) * (value - mean) * (value - mean);
  return skew != 0 ? skew < 0 : image(0, 0) > mean;
}

float shade_of_rim(const Image& image) {
  Mask rim(image.size(), 255);
  if (image.cols > 2 && image.rows > 2) rim(cv::Rect(1, 1, image.cols - 2, image.rows - 2)) = 0;
  return quantile(image, 0.5, rim);
}

}  // namespace

FittedImage fit_image(const Image& image, cv::Size original_size, const ShapeModel& model) {
  const cv::Rect content = model.content(original_size);
  Image pixels = resized(image, content.size());
  if (model.cells == Cells::kCosine && lines_are_dark(pixels)) {
    pixels = Image(cv::norm(pixels, cv::NORM_INF) - pixels);
  }
  if (model.size > 0 && content.size() != cv::Size(model.size, model.size)) {
    Image square(model.size, model.size, shade_of_rim(pixels));
    pixels.copyTo(square(content));
    pixels = square;
  }
  return {pixels,
          Affine2::translation({-0.5, -0.5}) *
              Affine2::scaling(1.0 * original_size.width / content.width,
                               1.0 * original_size.height / content.height) *
              Affine2::translation({0.5 - content.x, 0.5 - content.y}),
          model.seen(original_size)};
}

}  // namespace jetmatch
