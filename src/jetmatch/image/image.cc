#include "jetmatch/image/image.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <span>
#include <vector>

#include <array>

namespace jetmatch {
namespace {

// Selection spends its time on branches that cannot be predicted, so this splits the values about
// each pivot without any.
float nth_of(std::span<float> values, std::size_t rank) {
  constexpr std::size_t kFew = 16;
  std::vector<float> scratch(values.size());
  for (std::span<float> other = scratch; values.size() > kFew;) {
    const std::size_t count = values.size();
    std::array three{values[count / 6], values[count / 2], values[count * 5 / 6]};
    std::ranges::sort(three);
    const float pivot = three[3 * rank / count];
    std::size_t below = 0;
    std::size_t last = count - 1;
    for (const float value : values) {
      other[below] = other[last] = value;
      below += static_cast<std::size_t>(value < pivot);
      last -= static_cast<std::size_t>(value > pivot);
    }
    if (rank >= below && rank <= last) return pivot;
    const std::span<float> kept = rank < below ? other.first(below) : other.subspan(last + 1);
    if (rank > last) rank -= last + 1;
    other = values.first(kept.size());
    values = kept;
  }
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
  return values[rank];
}

}  // namespace

Image resized(const Image& image, cv::Size size) {
  if (size == image.size()) return image;
  // Area averaging only shrinks, so each axis is shrunk first and enlarged afterwards.
  const cv::Size smaller(std::min(size.width, image.cols), std::min(size.height, image.rows));
  Image shrunk;
  cv::resize(image, shrunk, smaller, 0, 0, cv::INTER_AREA);
  if (smaller == size) return shrunk;
  Image result;
  cv::resize(shrunk, result, size, 0, 0, cv::INTER_LINEAR);
  return result;
}

Image shrunk_to(const Image& image, int longest_side) {
  const double scale = static_cast<double>(longest_side) / std::max(image.cols, image.rows);
  if (scale >= 1) return image;
  return resized(
      image, {std::max(1, cvRound(image.cols * scale)), std::max(1, cvRound(image.rows * scale))});
}

Image in_square_pixels(const Image& image, double aspect) {
  if (aspect == 1) return image;
  return resized(image, {std::max(1, cvRound(image.cols / std::max(aspect, 1.0))),
                         std::max(1, cvRound(image.rows * std::min(aspect, 1.0)))});
}

Image blurred(const Image& image, double sigma_px) {
  // A narrower Gaussian falls within one pixel.
  if (sigma_px < 0.25) return image;
  const int side = 2 * cvCeil(2.5 * sigma_px) + 1;
  Image result;
  cv::GaussianBlur(image, result, {side, side}, sigma_px, sigma_px, cv::BORDER_REPLICATE);
  return result;
}

Image warped(const Image& image, const Affine2& to_source, cv::Size size, float outside) {
  // OpenCV puts whole numbers at pixel centres.
  const Affine2 m =
      Affine2::translation({-0.5, -0.5}) * to_source * Affine2::translation({0.5, 0.5});
  Image result;
  cv::warpAffine(image, result, cv::Matx23d(m.a11, m.a12, m.tx, m.a21, m.a22, m.ty), size,
                 cv::INTER_LINEAR | cv::WARP_INVERSE_MAP, cv::BORDER_CONSTANT, outside);
  return result;
}

Image warped_smoothly(const Image& image, const Affine2& to_source, cv::Size size, float outside) {
  const double sigma_px = 0.5 * std::sqrt(std::max(0.0, std::abs(to_source.determinant()) - 1));
  return warped(blurred(image, sigma_px), to_source, size, outside);
}

float quantile(const Image& image, double fraction, const Mask& mask) {
  constexpr int kMostSamples = 4096;
  const int count = mask.empty() ? static_cast<int>(image.total()) : cv::countNonZero(mask);
  // The rarer the value that is asked for, the more pixels it takes to find it.
  const double rarity = std::min(1.0, 200 * std::min(fraction, 1 - fraction));
  const int step = std::max(1, static_cast<int>(rarity * count / kMostSamples));
  std::vector<float> values;
  std::size_t kept = 0;
  for (int y = 0; y < image.rows; ++y) {
    values.resize(std::max(values.size(), kept + image.cols));
    const float* row = image[y];
    const uchar* inside = mask.empty() ? nullptr : mask[y];
    // Each row starts elsewhere, so that stripes cannot hide between the samples.
    for (int x = static_cast<int>((y * 2654435761U >> 16U) % step); x < image.cols; x += step) {
      values[kept] = row[x];
      kept += static_cast<std::size_t>(inside == nullptr || inside[x] != 0);
    }
  }
  if (kept == 0) return 0;
  values.resize(kept);
  return nth_of(values, std::lround(fraction * static_cast<double>(values.size() - 1)));
}

}  // namespace jetmatch
