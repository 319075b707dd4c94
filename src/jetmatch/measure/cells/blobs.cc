#include "jetmatch/measure/cells/blobs.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <opencv2/core.hpp>
#include <span>

#include "jetmatch/base/statistics.h"
#include "jetmatch/measure/cells/band_pass.h"
#include "jetmatch/measure/cells/profile.h"
#include "jetmatch/measure/row_kernels.h"

namespace jetmatch {
namespace {

// What is left of the margin after the opening, and after the band-pass.
constexpr int kOpenedMargin = kViewMargin - 2;
constexpr int kResponseMargin = kOpenedMargin - kBandPassReach;

// Noise is the median size of the response within blocks of this side, times a unit in which white
// noise hardly ever scores 5.
constexpr int kBlockSide = 32;
constexpr float kNoiseUnit = 5.4F;
// Where cells crowd, they are most of the response. The darkest value within this reach shows the
// ground between them, and its response is about a third of the tissue's own.
constexpr int kFloorReach = 3;
constexpr float kFloorGain = 3;
// The same unit, in the root mean square of what is thinner than a cell.
constexpr double kClippedUnit = 0.6;
// A block with less than this share of the noisier blocks' noise is glass or padding.
constexpr double kQuietShare = 0.2;
// Nor does noise count where the level is within this share of the way from the darker blocks to
// the brighter. Otherwise scores would depend on how much glass an image shows.
constexpr double kDimShare = 0.2;
constexpr double kUpperQuantile = 0.9;

// The response adds this share of itself to a score. No cell's contrast is more than so many times
// its response, so weaker peaks need no profile.
constexpr float kResponseWeight = 0.5F;
constexpr float kMostOverResponse = 8;

// A share of a peak's response, which moves by so many times the noise.
struct Level {
  float share = 0;
  float noises = 0;
};
// A peak that leads to a higher one above this level is part of the same cell.
constexpr Level kSaddle{0.9F, -0.4F};
// One that leads this many pixels away above this level is on a fibre, a vessel or an edge. Three
// cells in a row are shorter.
constexpr Level kRidge{0.42F, 0.17F};
constexpr int kRidgeReach = 13;
static_assert(kRidgeReach < kResponseMargin);
// In pixels. Two centres are never nearer.
constexpr float kLeastApart = 2.3F;
// As shares of the typical diameter. Outside them lie dust and patches of stain.
constexpr double kLeastDiameter = 0.68;
constexpr double kMostDiameter = 2.2;
// Of any cell's height, more than this share is contrast. So many times the noise is forgiven.
constexpr float kLeastLikeness = 0.22F;
constexpr float kHeightNoises = 5;
// A blob that is less like a disc than this may be a bump of the rim, or a knot of fibres. It is a
// knot if something thin that has this share of its height leads from it to this many pixels away.
constexpr float kSolidLikeness = 0.6F;
constexpr float kFibreShare = 0.65F;
constexpr int kFibreReach = 9;

float median_in(const Image& image, const cv::Rect& block, bool magnitude) {
  std::vector<float> values;
  // Neighbours say nearly the same.
  for (int y = block.y; y < block.br().y; y += 3) {
    for (int x = block.x; x < block.br().x; x += 3)
      values.push_back(magnitude ? std::abs(image(y, x)) : image(y, x));
  }
  return middle_of(std::move(values));
}

// Where the ground is cut off at black, or is a few photons, its medians are zero however noisy it
// is. What is thinner than a cell then shows the noise, as far as the block's floor is flat.
float clipped_noise(const Image& view, const Image& opened, const Image& darkest) {
  double least = 0;
  cv::minMaxLoc(darkest, &least);
  const auto pixels = static_cast<double>(view.total());
  const double flat = cv::countNonZero(darkest == least) / pixels;
  return static_cast<float>(kClippedUnit * flat * cv::norm(view, opened) / std::sqrt(pixels));
}

// Of equal values, the first in reading order is the higher.
bool is_higher(const Image& response, cv::Point other, cv::Point peak) {
  return response(other) > response(peak) ||
         (response(other) == response(peak) &&
          std::pair(other.y, other.x) < std::pair(peak.y, peak.x));
}

bool is_highest_within(const Image& response, cv::Point peak, float radius) {
  const auto reach = static_cast<int>(radius);
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      if (static_cast<float>(x * x + y * y) <= radius * radius &&
          is_higher(response, peak + cv::Point(x, y), peak))
        return false;
    }
  }
  return true;
}

// Whether `passable` pixels lead from a peak to one that is `sought`. Both take the way from the
// peak, which is followed no farther than kRidgeReach.
template <class Passable, class Sought>
bool leads_to(std::span<const cv::Point> steps, const Passable& passable, const Sought& sought) {
  constexpr int kSide = 2 * kResponseMargin + 1;
  std::bitset<static_cast<std::size_t>(kSide) * kSide> seen;
  thread_local std::vector<cv::Point> open;
  open.assign(1, {});
  while (!open.empty()) {
    const cv::Point from = open.back();
    open.pop_back();
    if (sought(from)) return true;
    if (from.dot(from) >= kRidgeReach * kRidgeReach) continue;
    for (const cv::Point step : steps) {
      const cv::Point to = from + step;
      const int index = (to.y + kResponseMargin) * kSide + to.x + kResponseMargin;
      if (seen[index]) continue;
      seen[index] = true;
      if (passable(to)) open.push_back(to);
    }
  }
  return false;
}

// The four sides of a pixel, and then its corners.
const std::array<cv::Point, 8> kSteps{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};

auto farther_than(int reach) {
  return [=](cv::Point way) { return way.dot(way) >= reach * reach; };
}

bool stands_alone(const Image& response, cv::Point peak, float noise) {
  const auto above = [&](Level level) {
    const float least = std::max(kRidge.share * response(peak),
                                 level.share * response(peak) + level.noises * noise);
    return [&, least](cv::Point way) { return response(peak + way) >= least; };
  };
  const auto is_top = [&](cv::Point way) { return is_higher(response, peak + way, peak); };
  const auto sides = std::span(kSteps).first(4);
  return !leads_to(sides, above(kSaddle), is_top) &&
         !leads_to(sides, above(kRidge), farther_than(kRidgeReach));
}

// `pixel` is counted from within the margins.
bool is_on_fibre(const Image& view, const Image& opened, cv::Point pixel, const Profile& profile) {
  const float least = kFibreShare * profile.height();
  const auto is_fibre = [&](cv::Point way) {
    const float value = view(pixel + way + cv::Point(kViewMargin, kViewMargin));
    const float thin = value - opened(pixel + way + cv::Point(kOpenedMargin, kOpenedMargin));
    return value - profile.floor() >= least &&
           (thin >= least / 2 || way.dot(way) <= kViewDiameter * kViewDiameter / 2);
  };
  return leads_to(kSteps, is_fibre, farther_than(kFibreReach));
}

// From the centre of a peak's pixel to the top of a parabola.
cv::Point2f shift_of(const Image& response, cv::Point peak) {
  const auto along = [&](cv::Point step) {
    const float before = response(peak) - response(peak - step);
    const float after = response(peak) - response(peak + step);
    return before + after > 0 ? (before - after) / (2 * (before + after)) : 0;
  };
  return {along({1, 0}), along({0, 1})};
}

}  // namespace

BlobView::BlobView(Image view)
    : view_(std::move(view)),
      opened_(brightest_within(darkest_within(view_, 1), 1)),
      response_(band_passed(opened_)) {}

std::optional<FoundCell> BlobView::cell_at(cv::Point pixel, Ground ground, double threshold) const {
  const cv::Point peak = pixel + cv::Point(kResponseMargin, kResponseMargin);
  if (!is_highest_within(response_, peak, kLeastApart)) return std::nullopt;
  const cv::Point2f shift = shift_of(response_, peak);
  const Profile profile(view_, pixel + cv::Point(kViewMargin, kViewMargin), shift);
  const float contrast = profile.contrast();
  const float score =
      std::min(contrast + kResponseWeight * response_(peak), kMostOverResponse * response_(peak)) /
      ground.noise;
  const float height = profile.height();
  if (score < threshold || contrast < kLeastLikeness * (height - kHeightNoises * ground.noise))
    return std::nullopt;
  const float diameter = profile.diameter();
  const float likeness = height > 0 ? std::clamp(contrast / height, 0.0F, 1.0F) : 0;
  if (diameter < kLeastDiameter * kViewDiameter || diameter > kMostDiameter * kViewDiameter ||
      !stands_alone(response_, peak, ground.noise) ||
      (likeness < kSolidLikeness &&
       (profile.is_by_glass(ground) || is_on_fibre(view_, opened_, pixel, profile))))
    return std::nullopt;
  return FoundCell{{0.5 + shift.x, 0.5 + shift.y}, diameter, score, profile.intensity(), likeness};
}

std::vector<Ground> BlobView::grounds() const {
  const Image darkest = darkest_within(view_, kFloorReach);
  const Image floor = band_passed(darkest);
  const cv::Size size = view_.size() - cv::Size(2 * kViewMargin, 2 * kViewMargin);
  const auto inset = [&](const Image& image) {
    return cv::Point(image.cols - size.width, image.rows - size.height) / 2;
  };
  const int columns = std::max(1, size.width / kBlockSide);
  const int rows = std::max(1, size.height / kBlockSide);
  std::vector<Ground> grounds;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      const cv::Rect block(x * size.width / columns, y * size.height / rows, size.width / columns,
                           size.height / rows);
      const float spread = std::min(median_in(response_, block + inset(response_), true),
                                    kFloorGain * median_in(floor, block + inset(floor), true));
      const float clipped =
          clipped_noise(view_(block + inset(view_)), opened_(block + inset(opened_)),
                        darkest(block + inset(darkest)));
      grounds.push_back({median_in(darkest, block + inset(darkest), false),
                         std::max(kNoiseUnit * spread, clipped)});
    }
  }
  return grounds;
}

std::vector<FoundCell> BlobView::cells(Ground ground, double threshold, cv::Point origin) const {
  std::vector<FoundCell> cells;
  std::vector<int> crests;
  // A little under, so that rounding here decides nothing.
  const auto least = static_cast<float>(0.999 * threshold * ground.noise / kMostOverResponse);
  for (int y = 0; y < view_.rows - 2 * kViewMargin; ++y) {
    find_crests(&response_(y + kResponseMargin, kResponseMargin), view_.cols - 2 * kViewMargin,
                least, crests);
    for (const int x : crests) {
      std::optional<FoundCell> cell = cell_at({x, y}, ground, threshold);
      if (!cell) continue;
      cell->centre = cell->centre + PixelPoint{1.0 * (origin.x + x), 1.0 * (origin.y + y)};
      cells.push_back(*cell);
    }
  }
  return cells;
}

Ground ground_of(const std::vector<Ground>& blocks) {
  const auto noise_of = [](Ground block) { return block.noise; };
  const double quiet = kQuietShare * quantile_of(measured(blocks, noise_of), kUpperQuantile);
  std::vector<Ground> tissue;
  std::ranges::copy_if(blocks, std::back_inserter(tissue),
                       [&](Ground block) { return block.noise >= quiet; });
  const std::vector<double> levels = measured(tissue, [](Ground block) { return block.level; });
  const double bright = quantile_of(levels, kUpperQuantile);
  const double dim = std::lerp(quantile_of(levels, 1 - kUpperQuantile), bright, kDimShare);
  std::erase_if(tissue, [&](Ground block) { return block.level < dim; });
  return {static_cast<float>(median_of(levels)),
          static_cast<float>(median_of(measured(tissue, noise_of))), static_cast<float>(bright)};
}

Image with_margin(const Image& view) {
  Image result;
  cv::copyMakeBorder(view, result, kViewMargin, kViewMargin, kViewMargin, kViewMargin,
                     cv::BORDER_REFLECT | cv::BORDER_ISOLATED);
  return result;
}

}  // namespace jetmatch
