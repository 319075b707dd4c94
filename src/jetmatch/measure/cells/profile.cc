#include "jetmatch/measure/cells/profile.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace jetmatch {
namespace {

// Radii, in diameters: well inside a cell, at the gap to one that touches it, just outside it, and
// past a neighbour.
constexpr float kInnerRadius = 0.28F;
constexpr float kGapRadius = 0.55F;
constexpr float kNearRadius = 0.75F;
constexpr float kFarRadius = 1.2F;
// Ranks from the darkest. Two thirds of the 20 values inside reach the body's. Of the 16 around, a
// few may be a dendrite or a neighbour, and more in a crowd.
constexpr int kBodyRank = 6;
constexpr int kNearRank = 12;
constexpr int kValleyRank = 13;
constexpr int kCrowdRank = 10;
// What is bright on both sides counts so much more than the rest of the surroundings.
constexpr float kThroughWeight = 1.5F;
// Noise has gaps too, so contrast with the gaps of a crowd counts for only this share.
constexpr float kCrowdWeight = 0.4F;
// People draw the outline of a cell that fades outwards at about a third of its height, and of a
// flat one at half. It is flat as its body's share of its height goes from the one to the other.
constexpr float kSoftEdge = 0.34F;
constexpr float kSharpEdge = 0.5F;
constexpr float kSoftBody = 0.85F;
constexpr float kFlatBody = 0.97F;
// Glass has less than this share of the brightness of the tissue that faces it, or the smaller
// share of all the tissue's. The difference must also be so many times the noise.
constexpr float kGlassBesideTissue = 0.4F;
constexpr float kOpenGlass = 0.2F;
constexpr float kGlassNoises = 2;
// It is sought at these radii, beyond a vessel or a gap, and must show on so many rays.
constexpr std::array kGlassRadii{3.0F, 4.0F};
constexpr int kGlassRays = 2;

template <std::size_t count>
std::array<cv::Point2f, count> directions() {
  std::array<cv::Point2f, count> all;
  for (std::size_t i = 0; i < count; ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / count;
    all[i] = cv::Point2d(std::cos(angle), std::sin(angle)) * kViewDiameter;
  }
  return all;
}

// The value that `rank` others lie below. Counting has no branches, and beats sorting so few.
template <std::size_t count>
float ranked(const std::array<float, count>& values, int rank) {
  std::array<int, count> below{};
  for (const float other : values) {
    for (std::size_t i = 0; i < count; ++i) below[i] += other < values[i] ? 1 : 0;
  }
  float result = std::numeric_limits<float>::lowest();
  for (std::size_t i = 0; i < count; ++i)
    result = std::max(result, below[i] <= rank ? values[i] : std::numeric_limits<float>::lowest());
  return result;
}

}  // namespace

Profile::Profile(const Image& view, cv::Point pixel, cv::Point2f shift)
    : pixel_(&view(pixel)), stride_(static_cast<std::ptrdiff_t>(view.step1())), shift_(shift) {
  static const auto kInner = directions<7>();
  static const auto kOuter = directions<12>();
  std::array<float, 1 + kInner.size() + kOuter.size()> inside{at({})};
  float* next = &inside[1];
  for (const cv::Point2f way : kInner) *next++ = at(way * kInnerRadius / 2);
  core_ = std::accumulate(inside.data(), next, 0.0F) / (1 + kInner.size());
  for (const cv::Point2f way : kOuter) *next++ = at(way * kInnerRadius);
  intensity_ = std::accumulate(inside.begin(), inside.end(), 0.0F) / inside.size();
  body_ = ranked(inside, kBodyRank);

  valleys_ = near_ = ring(kNearRadius);
  for (const float radius : {kGapRadius, (kNearRadius + kFarRadius) / 2, kFarRadius}) {
    std::ranges::transform(valleys_, ring(radius), valleys_.begin(),
                           [](float a, float b) { return std::min(a, b); });
  }
  floor_ = ranked(valleys_, kRays / 2);
}

float Profile::at(cv::Point2f offset) const {
  // Positive, so that casting rounds down.
  const cv::Point2f p = shift_ + offset + cv::Point2f(kViewMargin, kViewMargin);
  const auto x = static_cast<int>(p.x);
  const auto y = static_cast<int>(p.y);
  const float across = p.x - static_cast<float>(x);
  const float* above = pixel_ + (y - kViewMargin) * stride_ + (x - kViewMargin);
  const float* below = above + stride_;
  const float upper = above[0] + across * (above[1] - above[0]);
  const float lower = below[0] + across * (below[1] - below[0]);
  return upper + (p.y - static_cast<float>(y)) * (lower - upper);
}

Profile::Ring Profile::ring(float radius) const {
  static const auto kWays = directions<kRays>();
  Ring values;
  for (int i = 0; i < kRays; ++i) values[i] = at(kWays[i] * radius);
  return values;
}

float Profile::contrast() const {
  // A fibre is bright on both sides of the blob.
  float through = std::numeric_limits<float>::lowest();
  for (int i = 0; i < kRays / 2; ++i)
    through = std::max(through, std::min(near_[i], near_[i + kRays / 2]));
  const float around =
      (ranked(near_, kNearRank) + ranked(valleys_, kValleyRank) + kThroughWeight * through) /
      (2 + kThroughWeight);
  // In a crowd, only the gaps between cells show the background.
  return std::max(body_ - around, kCrowdWeight * (body_ - ranked(valleys_, kCrowdRank)));
}

float Profile::diameter() const {
  constexpr float kStep = 0.15F;
  constexpr int kSteps = 10;
  const float share = height() > 0 ? (body_ - floor_) / height() : 0;
  const float flatness = std::clamp((share - kSoftBody) / (kFlatBody - kSoftBody), 0.0F, 1.0F);
  const float edge = std::lerp(floor_, core_, std::lerp(kSoftEdge, kSharpEdge, flatness));
  float last = std::max(core_, edge);
  for (int step = 2; step <= kSteps; ++step) {
    const float value = ranked(ring(kStep * static_cast<float>(step)), kRays / 2);
    if (value < edge) {
      const float radius = kStep * (static_cast<float>(step) - (edge - value) / (last - value));
      return 2 * radius * static_cast<float>(kViewDiameter);
    }
    last = value;
  }
  return 2 * kStep * kSteps * kViewDiameter;
}

bool Profile::is_by_glass(Ground ground) const {
  const Ring near = ring(kGlassRadii[0]);
  const Ring far = ring(kGlassRadii[1]);
  const auto is_glass = [&](float value, float tissue, float share) {
    // Nothing is darker than glass, so far below zero a background has been subtracted.
    const float margin = kGlassNoises * ground.noise;
    return value > -margin && value < share * tissue && tissue - value > margin;
  };
  int rays = 0;
  for (int i = 0; i < kRays; ++i) {
    const int across = (i + kRays / 2) % kRays;
    const float value = std::max(near[i], far[i]);
    const float facing = std::min({near[across], far[across], ground.tissue_level});
    if (is_glass(value, facing, kGlassBesideTissue) || is_glass(value, ground.level, kOpenGlass))
      ++rays;
  }
  return rays >= kGlassRays;
}

}  // namespace jetmatch
