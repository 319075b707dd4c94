#include "jetmatch/image/fragments.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <opencv2/imgproc.hpp>
#include <vector>
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// As a share of the side of a square of the tissue's area: 0.3 mm of a mouse's section.
constexpr double kThinnestNeck = 0.045;
// A smaller share of the tissue shows too little to be placed by itself.
constexpr double kSmallestFragment = 0.008;
constexpr std::size_t kMostFragments = 8;

}  // namespace

Fragments fragments_of(const Mask& tissue) {
  const double area = cv::countNonZero(tissue);
  const Mask bodies = opened(tissue, kThinnestNeck * std::sqrt(area) / 2);
  cv::Mat1i parts;
  cv::Mat1i facts;
  cv::Mat centres;
  std::vector<int> kept(cv::connectedComponentsWithStats(bodies, parts, facts, centres, 4) - 1);
  std::iota(kept.begin(), kept.end(), 1);
  const auto area_of = [&](int part) { return facts(part, cv::CC_STAT_AREA); };
  std::erase_if(kept, [&](int part) { return area_of(part) < kSmallestFragment * area; });
  std::ranges::stable_sort(kept, std::greater(), area_of);
  kept.resize(std::min(kept.size(), kMostFragments));

  Fragments fragments{cv::Mat1b::zeros(tissue.size()), std::max(1, static_cast<int>(kept.size()))};
  if (fragments.count == 1) return fragments;
  Image least(tissue.size(), HUGE_VALF);
  for (int i = 0; i < fragments.count; ++i) {
    const Image distance = distance_from(parts == kept[i]);
    fragments.nearest.setTo(i, distance < least);
    least = cv::min(least, distance);
  }
  return fragments;
}

}  // namespace jetmatch
