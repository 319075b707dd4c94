#include "jetmatch/image/likeness.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <string_view>

namespace jetmatch {
namespace {

constexpr int kLookSide = 64;
constexpr std::string_view kDigits = "0123456789abcde";
constexpr int kZeroDigit = 7;
constexpr double kDigitsPerUnit = 3;
// Copies of real sections reach 0.8 and more, and their neighbours in a series 0.7 at most.
constexpr double kLeastCopyLikeness = 0.75;

constexpr int kRegisterSide = 128;
constexpr int kRegisterReachPx = 12;

// Patches leave out the picture's rim, where a frame or a scale bar would agree.
constexpr int kPatchedSide = 256;
constexpr int kRimPx = 32;
constexpr int kPatchPx = 48;
constexpr int kPatchReachPx = 6;
constexpr double kLeastShareInRegister = 0.6;

// Band-passed, with weak edges raised to count as much as the outline does.
Image edges_of(const Image& picture, int side) {
  Image small;
  cv::normalize(resized(picture, {side, side}), small, 0, 1, cv::NORM_MINMAX);
  const Image detail = blurred(small, 0.6) - blurred(small, 1.5);
  const Image energy = detail.mul(detail);
  Image strength;
  cv::sqrt(blurred(energy, 2) + (0.05 * cv::mean(energy)[0] + 1e-10), strength);
  return detail / strength;
}

Image edges_of(const Look& look) {
  Image edges(kLookSide, kLookSide, 0.0F);
  if (look.size() != edges.total()) return edges;
  std::ranges::transform(look, edges.begin(), [](char digit) {
    return static_cast<float>(static_cast<int>(kDigits.find(digit)) - kZeroDigit);
  });
  return edges;
}

double correlation(const Image& a, const Image& b) {
  const double scale = std::sqrt(a.dot(a) * b.dot(b));
  return scale > 0 ? std::abs(a.dot(b)) / scale : 0;
}

struct Peak {
  int shift_px;
  double height;
};

// Where a patch of the edges `b` agrees best with `a`.
Peak peak_of(const Image& a, const Image& b, const cv::Rect& patch, int reach) {
  // A part of a picture is padded with what lies around it.
  Image padded;
  cv::copyMakeBorder(a(patch), padded, reach, reach, reach, reach, cv::BORDER_CONSTANT);
  Image scores;
  cv::matchTemplate(padded, b(patch), scores, cv::TM_CCORR);
  cv::Point best;
  double height = 0;
  cv::minMaxLoc(cv::abs(scores), nullptr, &height, nullptr, &best);
  return {std::max(std::abs(best.x - reach), std::abs(best.y - reach)), height};
}

int best_shift(const Image& a, const Image& b, int reach) {
  return peak_of(a, b, {{}, a.size()}, reach).shift_px;
}

}  // namespace

Look look_of(const Image& picture) {
  Look look;
  for (const float edge : edges_of(picture, kLookSide)) {
    look += kDigits[std::clamp(kZeroDigit + cvRound(edge * kDigitsPerUnit), 0, 2 * kZeroDigit)];
  }
  return look;
}

double likeness(const Look& a, const Look& b) { return correlation(edges_of(a), edges_of(b)); }

bool is_copy(const Look& a, const Look& b) {
  const Image first = edges_of(a);
  const Image second = edges_of(b);
  Image mirrored;
  cv::flip(second, mirrored, 1);
  return correlation(first, second) >= std::max(kLeastCopyLikeness, correlation(first, mirrored)) &&
         best_shift(first, second, 1) == 0;
}

bool roughly_in_register(const Image& a, const Image& b) {
  return best_shift(edges_of(a, kRegisterSide), edges_of(b, kRegisterSide), kRegisterReachPx) <= 1;
}

bool in_register(const Image& a, const Image& b) {
  const Image first = edges_of(a, kPatchedSide);
  const Image second = edges_of(b, kPatchedSide);
  double all = 0;
  double in_place = 0;
  for (int y = kRimPx; y < kPatchedSide - kRimPx; y += kPatchPx) {
    for (int x = kRimPx; x < kPatchedSide - kRimPx; x += kPatchPx) {
      const Peak peak = peak_of(first, second, {x, y, kPatchPx, kPatchPx}, kPatchReachPx);
      all += peak.height;
      if (peak.shift_px <= 1) in_place += peak.height;
    }
  }
  return in_place > kLeastShareInRegister * all;
}

}  // namespace jetmatch
