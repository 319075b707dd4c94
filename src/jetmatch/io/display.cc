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
// A signal is black up to this quantile, which is on tissue however much glass there is, and white
// no sooner than twice as far from the darkest, so that a section with no signal stays dark.
constexpr double kGlowQuantile = 0.75;
constexpr double kSignalQuantile = 0.999;
// Few cells do not reach that quantile, so white is also about ten deviations of the noise away.
constexpr double kGrainQuantile = 0.9;
constexpr float kGrainsToWhite = 16;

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

std::pair<float, float> signal_range(const Image& signal) {
  const float glow = quantile(signal, kGlowQuantile);
  double peak = 0;
  cv::minMaxLoc(signal, nullptr, &peak);
  const float grain = std::min(kGrainsToWhite * (quantile(signal, kGrainQuantile) - glow),
                               static_cast<float>(peak) - glow);
  const float span =
      std::max({quantile(signal, kSignalQuantile) - glow, glow - quantile(signal, 0.002), grain});
  return {glow, span > 0 ? glow + span : std::max(static_cast<float>(peak), glow + 1)};
}

}  // namespace jetmatch
