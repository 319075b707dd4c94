#include "jetmatch/io/display.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

namespace jetmatch {
namespace {

// The range is judged on a sample of this many pixels a side.
constexpr int kSampleSide = 96;
// This share of the pixels may saturate, so that hot pixels and an injection site do not set it.
constexpr double kClipped = 0.02;
// An 8-bit picture that reaches this value was made to be looked at as it is.
constexpr float kBrightEnough = 128;

}  // namespace

std::pair<float, float> display_range(const Channels& channels) {
  float low = std::numeric_limits<float>::max();
  float high = std::numeric_limits<float>::lowest();
  float most = high;
  for (const Image& image : channels.images) {
    Image sample;
    cv::resize(image, sample, {kSampleSide, kSampleSide}, 0, 0, cv::INTER_NEAREST);
    low = std::min(low, quantile(sample, 0.002));
    high = std::max(high, quantile(sample, 1 - kClipped));
    most = std::max(most, quantile(sample, 1));
  }
  // Headroom for the brightest structures, where the picture has any.
  high = high > low ? std::min(most, high + (high - low) / 4) : most;
  if (!(high > low) || (channels.info.full_scale == 255 && high >= kBrightEnough)) {
    return {0, static_cast<float>(channels.info.full_scale)};
  }
  return {low, high};
}

cv::Mat for_display(const Channels& channels) {
  const auto [low, high] = display_range(channels);
  const double gain = 255 / (static_cast<double>(high) - low);
  std::vector<cv::Mat> bytes(channels.images.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    channels.images[i].convertTo(bytes[i], CV_8U, gain, -gain * low);
  }
  cv::Mat picture;
  cv::merge(bytes, picture);
  return picture;
}

}  // namespace jetmatch
