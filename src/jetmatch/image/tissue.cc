#include "jetmatch/image/tissue.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "jetmatch/image/background.h"
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// The outline is found on a copy of this size, to which the radii below refer.
constexpr int kWorkingSide = 192;
// Tissue is what exceeds this share of the typical stain, and this many deviations of the noise.
constexpr double kFaintestTissue = 0.18;
constexpr double kFaintestGlow = 0.07;
constexpr float kNoiseDeviations = 4;
// A stain marks single cells when its fine detail is this share of its mean. Nissl gives 0.1 to
// 0.3.
constexpr double kSparseGrain = 0.35;
constexpr double kWholePicture = 0.88;
// A piece belongs to the section if it has this share of the largest piece's area...
constexpr double kSmallestPiece = 0.02;
// ...and lies no farther from the rest than this share of that piece's width.
constexpr double kWidestGap = 0.45;
// Sections smaller than this, in pixels, are specks.
constexpr int kSmallestSectionPx = 60;
// No tissue is as straight as a bar of this length, unless it is thicker.
constexpr int kShortestBarPx = 37;
constexpr double kThickestBarPx = 16;
// Denser stain than this many times the typical is an injection site, a fold or dirt.
constexpr double kDensest = 4;
// A spot this many times as dense as the densest layers is no anatomy.
constexpr double kGlare = 2.5;
// The cerebellum's granule layer may be as dense, but is thinner than twice this.
constexpr double kSmallestGlarePx = 3;

// How strongly density is compressed.
constexpr double kGain = 1.5;

// The median of the pixels that stand out from the background.
float typical_stain(const Image& stain, float floor) {
  const float top = quantile(stain, 0.9, stain > floor);
  if (top <= floor) return 0;
  // The root keeps bright structures from being split off as the only foreground.
  Image root;
  cv::sqrt(Image(cv::min(cv::max(stain, 0), top) / top), root);
  Mask levels;
  root.convertTo(levels, CV_8U, 255);
  Mask foreground;
  cv::threshold(levels, foreground, 0, 255, cv::THRESH_OTSU);
  return quantile(stain, 0.5, foreground);
}

Mask stained_area(const Image& stain, float floor, double faintest) {
  const float typical = typical_stain(stain, floor);
  if (typical <= 0) return Mask(stain.size(), 0);
  return stain > std::max(faintest * typical, std::min<double>(floor, 0.6 * typical));
}

// The largest piece and those that lie near it, filled.
Mask section_among(const Mask& stained) {
  std::vector<std::vector<cv::Point>> pieces;
  cv::findContours(stained, pieces, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  Mask section(stained.size(), 0);
  if (pieces.empty()) return section;
  const auto area = [](const auto& piece) { return cv::contourArea(piece); };
  std::ranges::stable_sort(pieces, std::greater(), area);
  const auto natural = std::ranges::find_if_not(pieces, is_rectangle);
  if (natural != pieces.end() && area(*natural) > 0.15 * area(pieces.front())) {
    std::erase_if(pieces, is_rectangle);
  }
  const double largest = area(pieces.front());
  std::erase_if(pieces, [&](const auto& piece) { return area(piece) < kSmallestPiece * largest; });
  for (auto next = pieces.begin(); next != pieces.end();) {
    cv::fillPoly(section, std::vector{*next}, 255);
    pieces.erase(next);
    if (pieces.empty()) break;
    Image distance;
    cv::distanceTransform(~section, distance, cv::DIST_L2, 3);
    next = std::ranges::find_if(pieces, [&](const auto& piece) {
      // Small pieces must lie closer, or dust would pass for them.
      const double gap = std::min(kWidestGap * std::sqrt(largest), 0.8 * std::sqrt(area(piece)));
      return std::ranges::any_of(piece, [&](cv::Point p) { return distance(p) < gap; });
    });
  }
  return section;
}

// Glow and uneven background fade out, where tissue ends in a step.
bool ends_in_a_step(const Image& stain, const Mask& outline, float noise) {
  const float inside = quantile(stain, 0.5, eroded(outline, 1) & ~eroded(outline, 3));
  const float outside = quantile(stain, 0.5, grown(outline, 3) & ~grown(outline, 1));
  return inside > 2.5 * outside + kNoiseDeviations * noise &&
         inside > 0.05 * quantile(stain, 0.97, outline);
}

// The outline of a stain that covers its tissue.
Mask solid_outline(const Image& despeckled, float noise) {
  const auto above = [&](float floor) {
    return section_among(closed(opened(stained_area(despeckled, floor, kFaintestTissue), 1), 1));
  };
  float floor = kNoiseDeviations * noise;
  const Mask faintest = above(floor);
  Mask outline = faintest;
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (ends_in_a_step(despeckled, outline, noise)) return outline;
    floor = quantile(despeckled, 0.5, outline);
    outline = above(floor);
  }
  return faintest;
}

struct Outlines {
  Mask likely;
  Mask widest;
  bool sparse = false;
};

Outlines outlines_in(const Image& stain, float noise) {
  Image despeckled;
  cv::medianBlur(stain, despeckled, 5);
  const Mask solid = solid_outline(despeckled, noise);
  const Image smooth = blurred(stain, 1.5);
  const double grain = cv::mean(cv::abs(stain - smooth), solid)[0];
  const float floor = kNoiseDeviations * noise;
  if (grain < kSparseGrain * cv::mean(stain, solid)[0]) {
    const Mask faint = opened(stained_area(despeckled, floor, kFaintestGlow), 2);
    const Mask wide = section_among(closed(faint, 2) | solid) & grown(hull_of(solid), 12);
    // What would add this much is the slide's own haze.
    return {solid, cv::countNonZero(wide) > 1.6 * cv::countNonZero(solid) ? solid : wide};
  }
  // Noise averages out with the blur, and single cells do not.
  const Mask cells = stained_area(smooth, floor / 2, kFaintestGlow);
  const Mask scattered = eroded(section_among(closed(cells, 9)), 1);
  // Dust reaches the picture's edges, and the cells of a section do not.
  if (cv::countNonZero(scattered) > kWholePicture * stain.total()) return {};
  return {scattered, eroded(hull_of(section_among(closed(cells, 20))), 2) | scattered, true};
}

// A flap that has torn off a small section is thin too, and its tear is straight, but it is stubby.
void drop_stubby_pieces(Mask& thin) {
  constexpr int kLeastBarElongation = 4;
  std::vector<std::vector<cv::Point>> pieces;
  cv::findContours(thin, pieces, cv::RETR_EXTERNAL, cv::CHAIN_APPROX_SIMPLE);
  for (const auto& piece : pieces) {
    const cv::Rect box = cv::boundingRect(piece);
    const auto [width, length] = std::minmax(box.width, box.height);
    if (width < kShortestBarPx && length < kLeastBarElongation * width)
      cv::fillPoly(thin, std::vector{piece}, 0);
  }
}

// Thin, straight bars along the picture's axes: a frame of fiducial marks, a coverslip's edge or a
// scale bar. Empty if there are none.
Mask bars_in(const Image& stain, float noise, const Mask& outline) {
  const Mask stained =
      closed(stained_area(blurred(stain, 0.7), kNoiseDeviations * noise, kFaintestGlow), 1);
  const Mask solid = opened(outline, kThickestBarPx / 2);
  if (cv::countNonZero(solid) == 0) return {};
  Mask thin = stained & ~grown(opened(stained, kThickestBarPx / 2), 1);
  drop_stubby_pieces(thin);
  Mask bars(stain.size(), 0);
  for (const cv::Size line : {cv::Size(kShortestBarPx, 3), cv::Size(3, kShortestBarPx)}) {
    Mask along;
    cv::morphologyEx(thin, along, cv::MORPH_OPEN, Mask(line, 255), {-1, -1}, 1, cv::BORDER_CONSTANT,
                     0);
    // Within the section, a straight band is a layer.
    along &= ~hull_of(solid);
    // A bar goes on where tissue lies across it.
    const cv::Size onward = line.width > line.height ? cv::Size(6 * line.width + 1, 5)
                                                     : cv::Size(5, 6 * line.height + 1);
    cv::dilate(along, along, Mask(onward, 255));
    bars |= along;
  }
  return cv::countNonZero(bars) > 0 ? bars & ~grown(solid, 1) : Mask();
}

Mask enlarged(const Mask& mask, cv::Size size) {
  Mask smooth;
  cv::resize(mask, smooth, size, 0, 0, cv::INTER_LINEAR);
  return smooth > 127;
}

// Paints over an injection site or a fold: a compact spot far denser than any structure.
// Returns where it painted, if it did.
Mask hide_glare(Image& stain, const Mask& outline) {
  const float dense = quantile(stain, 0.93, outline);
  const Mask core = opened((stain > kGlare * dense) & outline, kSmallestGlarePx);
  if (cv::countNonZero(core) == 0) return {};
  const Mask spot = grown(grown(core, 4) & (stain > 1.2 * dense), 1);
  paint_over(stain, spot, outline, dense);
  return spot;
}

Image stain_of(const Image& picture, const Image& empty_slide, bool dark_on_bright) {
  return dark_on_bright ? empty_slide - picture : picture - empty_slide;
}

}  // namespace

void paint_over(Image& stain, const Mask& spot, const Mask& tissue, float usual) {
  constexpr double kReachPx = 6;
  const Image weight = share_of(tissue & ~spot);
  const Image around = blurred(stain.mul(weight), kReachPx) + 1e-3 * usual;
  Image(around / (blurred(weight, kReachPx) + 1e-3)).copyTo(stain, spot);
}

Image compressed(const Image& density) {
  Image result;
  cv::log(1 + kGain * density, result);
  return result / std::log(1 + kGain);
}

Image uncompressed(const Image& picture) {
  Image result;
  cv::exp(picture * std::log(1 + kGain), result);
  return (result - 1) / kGain;
}

Tissue find_tissue(const Image& picture) {
  if (std::min(picture.cols, picture.rows) < 8) return {};
  const Image small = shrunk_to(picture, kWorkingSide);
  const Background background = find_background(small);
  const bool dark = background.brighter_than_tissue;

  Image empty_slide(small.size(), background.level);
  Image stain = stain_of(small, empty_slide, dark);
  stain.setTo(0, ~background.slide);
  const Mask empty =
      background.slide &
      ~grown(stained_area(stain, kNoiseDeviations * background.noise, kFaintestTissue), 3);
  float noise = background.noise;
  if (cv::countNonZero(empty) > 0.15 * small.total()) {
    empty_slide = illumination(small, empty);
    stain = stain_of(small, empty_slide, dark);
    stain.setTo(0, ~background.slide);
    noise = std::min(noise, 1.5F * quantile(cv::abs(stain), 0.5, empty));
  }
  Outlines outlines = outlines_in(stain, noise);
  if (outlines.likely.empty()) return {};
  const Mask bars = outlines.sparse ? Mask() : bars_in(stain, noise, outlines.likely);
  if (!bars.empty()) {
    stain.setTo(0, bars);
    outlines = outlines_in(stain, noise);
  }
  const auto& [outline, widest, sparse] = outlines;
  if (outline.empty() || cv::countNonZero(outline) < kSmallestSectionPx) return {};
  const float typical = quantile(blurred(stain, 1), 0.5, outline);
  if (!(typical > noise)) return {};

  Tissue tissue{
      .dark_on_bright = dark, .sparse = sparse, .empty_slide = empty_slide, .typical = typical};
  tissue.mask = enlarged(outline, picture.size());
  tissue.widest = enlarged(widest, picture.size());
  // Sparse stains have real structure far above their typical density.
  const double densest = std::max<double>(kDensest, quantile(stain, 0.9, outline) / typical * 2);
  Image density = stain_of(picture, resized(empty_slide, picture.size()), dark) / typical;
  if (const Mask glare = sparse ? Mask() : hide_glare(stain, outline); !glare.empty()) {
    resized(stain / typical, picture.size()).copyTo(density, enlarged(glare, picture.size()));
  }
  Image near = share_of(grown(widest, 1));
  if (!bars.empty()) near.setTo(0, bars);
  tissue.density = Image(cv::min(cv::max(density, 0), densest)).mul(resized(near, picture.size()));
  return tissue;
}

}  // namespace jetmatch
