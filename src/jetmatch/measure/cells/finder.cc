#include "jetmatch/measure/cells/finder.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/measure/patches.h"

namespace jetmatch {
namespace {

// The noise is learnt from so many patches, of this side in the view.
constexpr std::size_t kGroundPatches = 24;
constexpr int kGroundPatchSide = 128;
// One thread goes down a stripe of the image. A file's tiles along its edge are decoded twice.
constexpr int kStripeWidth = 4 * Pyramid::kTileSide;
// Of the view. So much is filtered at once, and stays in the processor's cache.
constexpr int kChunkSide = 320;
// Noise is no less than this share of the range of values, nor than this share of a step between
// whole numbers.
constexpr double kLeastNoiseOfRange = 0.0002;
constexpr double kLeastNoiseOfStep = 0.04;

cv::Rect widened(const cv::Rect& area, int by) {
  return {area.tl() - cv::Point(by, by), area.br() + cv::Point(by, by)};
}

// `chunk` of the view with its margin, from `band`, which lies at `held`. The view is mirrored at
// its edges.
Image cut_out(const Image& band, const cv::Rect& held, const cv::Rect& chunk) {
  const cv::Rect wanted = widened(chunk, kViewMargin);
  const cv::Rect there = wanted & held;
  if (there == wanted) return band(there - held.tl());
  Image result;
  cv::copyMakeBorder(band(there - held.tl()), result, there.y - wanted.y,
                     wanted.br().y - there.br().y, there.x - wanted.x, wanted.br().x - there.br().x,
                     cv::BORDER_REFLECT | cv::BORDER_ISOLATED);
  return result;
}

}  // namespace

cv::Size view_size(cv::Size image, double diameter_px, double pixel_aspect) {
  const double scale = kViewDiameter / diameter_px;
  return {std::max(1, cvRound(image.width * scale)),
          std::max(1, cvRound(image.height * scale * pixel_aspect))};
}

float least_noise_of(const Image& sample) {
  double low = 0;
  double high = 0;
  cv::minMaxLoc(sample, &low, &high);
  const std::span row(sample[sample.rows / 2], sample.cols);
  const bool whole =
      high > 1 && std::ranges::all_of(row, [](float v) { return v == std::floor(v); });
  // Sums of floats are no more exact than this.
  const double rounding = 1e-5 * std::max({-low, high, 1e-20});
  return static_cast<float>(
      std::max({kLeastNoiseOfRange * (high - low), whole ? kLeastNoiseOfStep : 0, rounding}));
}

CellFinder::CellFinder(Pyramid pixels, double diameter_px, double pixel_aspect, Run& run)
    : pixels_(std::move(pixels)),
      reduction_(pixels_.size(), view_size(pixels_.size(), diameter_px, pixel_aspect)) {
  const std::vector<cv::Rect> patches =
      patches_of({{}, reduction_.size()}, kGroundPatchSide, kGroundPatches);
  std::vector<std::vector<Ground>> by_patch(patches.size());
  std::vector<float> least(patches.size());
  run.for_each(patches.size(), [&](std::size_t i) {
    const cv::Rect source = reduction_.source_of(patches[i]);
    const Image sample = pixels_.read(source);
    Image view = Image::zeros(patches[i].size());
    reduction_.add(sample, source.tl(), view, patches[i].tl());
    by_patch[i] = BlobView(with_margin(view)).grounds();
    least[i] = least_noise_of(sample);
  });
  std::vector<Ground> blocks;
  for (const std::vector<Ground>& some : by_patch)
    blocks.insert(blocks.end(), some.begin(), some.end());
  ground_ = ground_of(blocks);
  ground_.noise = std::max(ground_.noise, std::ranges::max(least));
}

void CellFinder::scan(const cv::Rect& area, Run& run,
                      const std::function<void(const BlobView&, cv::Point)>& use) const {
  const cv::Rect needed = widened(area, kViewMargin) & cv::Rect({}, reduction_.size());
  const cv::Rect source = reduction_.source_of(needed);
  const double step = reduction_.to_full().a22;
  // The rows from `top` that are still of use, with room for a row of tiles.
  const int room = cvCeil(Pyramid::kTileSide / step) + 2 * kViewMargin + 4;
  Image band = Image::zeros(std::min(room, needed.height), needed.width);
  int top = needed.y;
  int complete = needed.y;
  int done = area.y;
  for (const cv::Rect& tile : pixels_.tiles(source)) {
    run.throw_if_cancelled();
    reduction_.add(pixels_.read(tile), tile.tl(), band, {needed.x, top});
    if (tile.br().x < source.br().x) continue;

    while (complete < needed.br().y &&
           reduction_.source_of({needed.x, complete, 1, 1}).br().y <= tile.br().y)
      ++complete;
    const int ready = complete == needed.br().y ? area.br().y : complete - kViewMargin;
    if (ready <= done) continue;
    const cv::Rect held(needed.x, top, needed.width, complete - top);
    for (const cv::Rect& chunk :
         patches_of({area.x, done, area.width, ready - done}, kChunkSide, SIZE_MAX))
      use(BlobView(cut_out(band, held, chunk)), chunk.tl());
    done = ready;
    if (done == area.br().y) return;

    const int spent = std::max(0, done - kViewMargin - top);
    const Image kept = band.rowRange(spent, band.rows).clone();
    kept.copyTo(band.rowRange(0, kept.rows));
    band.rowRange(kept.rows, band.rows) = 0;
    top += spent;
  }
}

std::vector<FoundCell> CellFinder::find(const cv::Rect& area, double threshold, Run& run) const {
  const Affine2 to_image = reduction_.to_full();
  // A peak's pixel holds its cell's centre, but for rounding.
  const cv::Rect seen =
      widened({cv::Point(cvFloor(area.x / to_image.a11), cvFloor(area.y / to_image.a22)),
               cv::Point(cvCeil(area.br().x / to_image.a11), cvCeil(area.br().y / to_image.a22))},
              1) &
      cv::Rect({}, reduction_.size());
  if (area.empty() || seen.empty()) return {};
  // A stripe's right margin ends where a tile does.
  std::vector<int> edges{seen.x};
  for (int x = kStripeWidth; x < pixels_.size().width; x += kStripeWidth) {
    const int edge = cvFloor(x / to_image.a11) - kViewMargin;
    if (edge > edges.back() && edge + 2 * kViewMargin < seen.br().x) edges.push_back(edge);
  }
  edges.push_back(seen.br().x);

  std::vector<std::vector<FoundCell>> by_stripe(edges.size() - 1);
  run.for_each(by_stripe.size(), [&](std::size_t i) {
    const cv::Rect stripe(edges[i], seen.y, edges[i + 1] - edges[i], seen.height);
    scan(stripe, run, [&](const BlobView& view, cv::Point origin) {
      for (FoundCell cell : view.cells(ground_, threshold, origin)) {
        cell.centre = to_image(cell.centre);
        // The peak of a cell that the edge cuts may lie on the edge.
        cell.centre = {std::clamp(cell.centre.x, 0.5, pixels_.size().width - 0.5),
                       std::clamp(cell.centre.y, 0.5, pixels_.size().height - 0.5)};
        cell.diameter_px *= static_cast<float>(to_image.a11);
        if (cv::Rect2d(area).contains({cell.centre.x, cell.centre.y})) by_stripe[i].push_back(cell);
      }
    });
  });
  std::vector<FoundCell> cells;
  for (const std::vector<FoundCell>& some : by_stripe)
    cells.insert(cells.end(), some.begin(), some.end());
  std::ranges::sort(cells, {},
                    [](const FoundCell& c) { return std::pair(c.centre.y, c.centre.x); });
  return cells;
}

}  // namespace jetmatch
