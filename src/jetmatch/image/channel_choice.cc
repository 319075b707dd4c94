#include "jetmatch/image/channel_choice.h"

#include <algorithm>
#include <numeric>
#include <opencv2/imgproc.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/image/background.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/image/slide.h"

namespace jetmatch {
namespace {

// The blurs below are in pixels of a copy this size.
constexpr int kWorkingSide = 160;
// A section covers at least this share of a picture of it.
constexpr double kFullCover = 0.3;
// The share of variance that a threshold explains in a picture with no figure and ground: 2 / pi.
constexpr double kChanceSeparation = 0.6;
// Mean contrast of nuclei and layers in a counterstain, relative to its brightness.
constexpr double kFullStructure = 0.06;
// Channels of one stain correlate at least this well.
constexpr double kSameStain = 0.9;
// So many channels are judged, if they have this share of the best anatomy_score. That one gives
// way to another with this many times its lead, beyond what chance gives.
constexpr std::size_t kMostRivals = 3;
constexpr double kLikelyShare = 0.25;
constexpr double kOverrulingLead = 1.2;
constexpr double kChanceLead = 0.3;
constexpr std::size_t kSectionsOfASlide = 5;

double variance(const Image& image, const Mask& where = {}) {
  cv::Scalar mean;
  cv::Scalar deviation;
  cv::meanStdDev(image, mean, deviation, where);
  return deviation[0] * deviation[0];
}

double lead_of(const Image& section, const Judge& judge) {
  const Tissue tissue = find_tissue(shrunk_to(section, 2 * kWorkingSide));
  return tissue.found() ? judge(tissue, {}).lead : 0;
}

// The mean of a few of its sections, if the picture is of a slide.
double lead_in(const Image& picture, const Judge& judge) {
  const Slide slide = find_sections(picture, {}, judge);
  if (slide.boxes.empty()) return lead_of(picture, judge);
  const std::size_t count = std::min(kSectionsOfASlide, slide.boxes.size());
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t index = spread_index(i, count, slide.boxes.size());
    Image section = picture(in_pixels(slide.boxes[index], picture.size())).clone();
    isolate(section, slide.boxes[index], slide, static_cast<int>(index));
    sum += lead_of(section, judge);
  }
  return sum / static_cast<double>(count);
}

}  // namespace

double anatomy_score(const Image& channel) {
  Image stain = shrunk_to(channel, kWorkingSide).clone();
  if (std::min(stain.cols, stain.rows) < 8) return 0;
  if (find_background(stain).brighter_than_tissue) stain = -stain;
  const float low = quantile(stain, 0.05);
  const float high = quantile(stain, 0.97);
  if (!(high > low)) return 0;
  stain = Image(cv::min(cv::max(stain, low), high) - low) / (high - low);

  const Image smooth = blurred(stain, 1);
  Image root;
  cv::sqrt(Image(cv::max(smooth, 0)), root);
  Mask figure;
  root.convertTo(figure, CV_8U, 255);
  cv::threshold(figure, figure, 0, 255, cv::THRESH_OTSU);
  const double cover = cv::mean(figure)[0] / 255;
  const double within = cover * variance(root, figure) + (1 - cover) * variance(root, ~figure);
  const double separation =
      (1 - within / variance(root) - kChanceSeparation) / (1 - kChanceSeparation);

  const Mask inside = eroded(figure, 3);
  if (cv::countNonZero(inside) == 0) return 0;
  const double solid = 1.0 * cv::countNonZero(inside) / cv::countNonZero(figure);
  const double structure =
      cv::mean(cv::abs(smooth - blurred(stain, 3)), inside)[0] / cv::mean(smooth, inside)[0];
  // Blurring takes the variance out of noise and of single cells, and leaves anatomy's.
  const double coherence = variance(smooth) / variance(stain);
  return std::min(cover / kFullCover, 1.0) * std::max(separation, 0.01) * solid * coherence *
         coherence * std::sqrt(std::min(structure / kFullStructure, 1.0));
}

int best_channel(std::span<const std::vector<Image>> channels, const Judge& judge, Run& run) {
  std::vector<double> scores(channels.size());
  for (std::size_t c = 0; c < channels.size(); ++c) {
    for (const Image& picture : channels[c]) scores[c] += anatomy_score(picture);
  }
  std::vector<int> likely(channels.size());
  std::iota(likely.begin(), likely.end(), 0);
  std::ranges::stable_sort(likely, std::greater(), [&](int c) { return scores[c]; });
  likely.resize(std::min(likely.size(), kMostRivals));
  std::erase_if(likely,
                [&, least = kLikelyShare * scores[likely[0]]](int c) { return scores[c] < least; });
  if (!judge || likely.size() == 1) return likely[0];

  const std::size_t samples = channels[0].size();
  std::vector<double> leads(likely.size() * samples);
  run.for_each(leads.size(), [&](std::size_t i) {
    leads[i] = lead_in(channels[likely[i / samples]][i % samples], judge);
  });
  std::vector<double> totals(likely.size());
  for (std::size_t i = 0; i < leads.size(); ++i) totals[i / samples] += leads[i];
  totals[0] = kOverrulingLead * totals[0] + kChanceLead * static_cast<double>(samples);
  return likely[std::ranges::max_element(totals) - totals.begin()];
}

bool is_bright_field(std::span<const Image> colours) {
  Image sum = shrunk_to(colours[0], kWorkingSide).clone();
  for (const Image& colour : colours.subspan(1)) sum += shrunk_to(colour, kWorkingSide);
  return std::min(sum.cols, sum.rows) < 8 || find_background(sum).brighter_than_tissue;
}

bool is_one_picture(std::span<const Image> colours) {
  std::vector<Image> small;
  for (const Image& colour : colours) small.push_back(shrunk_to(colour, kWorkingSide));
  if (is_bright_field(small)) return true;
  std::erase_if(small, [](const Image& colour) { return variance(colour) == 0; });
  return std::ranges::all_of(small, [&](const Image& colour) {
    Image correlation;
    cv::matchTemplate(colour, small[0], correlation, cv::TM_CCOEFF_NORMED);
    return correlation(0, 0) > kSameStain;
  });
}

}  // namespace jetmatch
