#include "jetmatch/image/slide/pieces.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/image/background.h"

#include "jetmatch/image/mask.h"

namespace jetmatch::slide {
namespace {

using Outline = std::vector<cv::Point>;

// Tissue exceeds this share of the denser stain on the slide, so that a pale section among dark
// ones is kept, and this many deviations of the noise.
constexpr float kFaintestTissue = 0.11F;
constexpr float kNoiseDeviations = 4;
// Holes under this share of a piece are ventricles. The gap between four touching sections is more.
constexpr double kLargestHole = 0.03;
// A piece is cut in two where it narrows to this share of its greatest thickness.
constexpr double kNeck = 0.45;
// Smaller pieces are dust: in pixels, and as a share of the largest.
constexpr double kSmallestPx = 12;
constexpr double kSmallestShare = 0.002;

// Labels, tiles and glass have straight edges, and bubbles and stickers are round.
bool is_manufactured(const Outline& outline) {
  const double area = cv::contourArea(outline);
  // Smaller shapes have too few pixels to tell.
  if (area < 300) return false;
  if (is_rectangle(outline) || is_disc(outline)) return true;
  double straight = 0;
  for (std::size_t i = 0; i < outline.size(); ++i) {
    const cv::Point edge = outline[(i + 1) % outline.size()] - outline[i];
    const int length = std::abs(edge.x + edge.y);
    if ((edge.x == 0 || edge.y == 0) && length > 0.15 * std::sqrt(area)) straight += length;
  }
  return straight > 0.65 * cv::arcLength(outline, true);
}

struct Stained {
  Mask natural;
  Mask manufactured;
  float threshold = 0;
};

Stained stained_in(const Image& stain, float noise) {
  const float floor = kNoiseDeviations * noise;
  Stained result{Mask(stain.size(), 0), Mask(stain.size(), 0)};
  // Hot spots and dust are too few to move the first quantile, and the second is of tissue.
  const float dense = quantile(stain, 0.75, stain > std::max(floor, 0.1F * quantile(stain, 0.995)));
  result.threshold = std::max(floor, kFaintestTissue * dense);
  Mask mask = stain > result.threshold;
  cv::morphologyEx(mask, mask, cv::MORPH_OPEN, Mask(3, 3, 255));
  std::vector<Outline> outlines;
  std::vector<cv::Vec4i> nesting;
  cv::findContours(mask, outlines, nesting, cv::RETR_CCOMP, cv::CHAIN_APPROX_SIMPLE);
  double largest = 0;
  for (const Outline& outline : outlines) largest = std::max(largest, cv::contourArea(outline));
  for (std::size_t i = 0; i < outlines.size(); ++i) {
    const double area = cv::contourArea(outlines[i]);
    if (nesting[i][3] >= 0 || area < kSmallestPx) continue;
    std::vector<Outline> shape{outlines[i]};
    for (int hole = nesting[i][2]; hole >= 0; hole = nesting[hole][0]) {
      if (cv::contourArea(outlines[hole]) > kLargestHole * area) shape.push_back(outlines[hole]);
    }
    const bool manufactured = is_manufactured(outlines[i]);
    if (!manufactured && area < kSmallestShare * largest) continue;
    cv::fillPoly(manufactured ? result.manufactured : result.natural, shape, 255);
  }
  return result;
}

// What lies beyond the slide, would pass for a dense stain, and reaches the picture's edge.
Mask frame_around(const Mask& slide, const Image& stain) {
  const Mask beyond = resized(share_of(slide), stain.size()) < 0.5;
  Mask dense;
  cv::copyMakeBorder(beyond & (stain > 0.5 * quantile(stain, 0.995)), dense, 1, 1, 1, 1,
                     cv::BORDER_CONSTANT, 255);
  cv::floodFill(dense, {0, 0}, 1);
  return grown(dense({1, 1, stain.cols, stain.rows}) == 1, 2);
}

// Gives each thick core of `piece` a label, and every other pixel that of the nearest core.
void label_cores(const Mask& piece, const Image& depth, cv::Mat1i labels, int& count) {
  double thickest = 0;
  cv::minMaxLoc(depth, nullptr, &thickest, nullptr, nullptr, piece);
  const Mask cores = piece & (depth > kNeck * thickest);
  cv::Mat1i nearest;
  if (cv::connectedComponents(cores, nearest) <= 2) {
    labels.setTo(++count, piece);
    return;
  }
  Image distance;
  cv::distanceTransform(~cores, distance, nearest, cv::DIST_L2, 3);
  double last = 0;
  cv::minMaxLoc(nearest, nullptr, &last);
  cv::Mat1i(nearest + count).copyTo(labels, piece);
  count += static_cast<int>(last);
}

}  // namespace

Pieces find_pieces(const Image& picture) {
  Image smooth;
  cv::medianBlur(picture, smooth, 3);
  const Background background = find_background(shrunk_to(smooth, 256));
  const float sign = background.brighter_than_tissue ? -1 : 1;
  Pieces pieces{.stain = sign * (smooth - background.level)};
  pieces.frame = frame_around(background.slide, pieces.stain);
  pieces.stain.setTo(0, pieces.frame);
  Stained stained = stained_in(pieces.stain, background.noise);

  // A scanner that skips the empty glass leaves each section on a tile with its own background.
  if (cv::countNonZero(stained.manufactured) > 2 * cv::countNonZero(stained.natural)) {
    Mask inner;
    cv::erode(stained.manufactured, inner, Mask(5, 5, 255));
    const float level = quantile(pieces.stain, 0.3, inner);
    const float noise = quantile(cv::abs(pieces.stain - level), 0.25, inner) * 1.5F;
    const Image on_tiles = pieces.stain - level;
    Stained within = stained_in(on_tiles, std::max(noise, background.noise));
    const bool holds_sections = cv::countNonZero(within.natural & stained.manufactured) >
                                cv::countNonZero(stained.natural & ~within.natural);
    if (holds_sections && level < quantile(on_tiles, 0.75, within.natural)) {
      pieces.stain = on_tiles;

      stained = std::move(within);
    }
  }
  pieces.stain = cv::max(pieces.stain, 0);
  pieces.manufactured = stained.manufactured;
  pieces.threshold = stained.threshold;

  Image depth;
  cv::distanceTransform(stained.natural, depth, cv::DIST_L2, 3);
  cv::Mat1i blobs;
  cv::Mat1i stats;
  cv::Mat centroids;
  const int blob_count = cv::connectedComponentsWithStats(stained.natural, blobs, stats, centroids);
  pieces.labels = cv::Mat1i::zeros(picture.size());
  for (int blob = 1; blob < blob_count; ++blob) {
    const cv::Rect box(stats(blob, 0), stats(blob, 1), stats(blob, 2), stats(blob, 3));
    label_cores(blobs(box) == blob, depth(box), pieces.labels(box), pieces.count);
  }
  return pieces;
}

}  // namespace jetmatch::slide
