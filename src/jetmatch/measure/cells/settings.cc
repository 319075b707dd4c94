#include "jetmatch/measure/cells/settings.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "jetmatch/base/statistics.h"
#include "jetmatch/measure/cells/finder.h"
#include "jetmatch/measure/patches.h"

namespace jetmatch {
namespace {

// The series is sampled in patches of this side, and in more of them if few cells show.
constexpr int kPatchSide = 512;
constexpr std::size_t kFewPatches = 32;
constexpr std::size_t kManyPatches = 128;
constexpr std::size_t kEnoughCells = 30;
// An image's noise is learnt from so many of its patches, whose views are then in memory at once.
constexpr std::size_t kHeldViews = 12;
// In the views of the fewer patches, for each size that is tried.
constexpr double kMostViewPixels = 1.5e6;
// Neither noise nor the grain of tissue scores so much.
constexpr double kSureScore = 8;

// A blob speaks for a size by nearly its area, or the many specks would outvote the cells, and
// steeply by its likeness to a disc, or clusters would. It says little if it differs from that size
// by more than this many octaves.
constexpr double kSizePower = 1.6;
constexpr double kLikenessPower = 4;
constexpr double kSizeOctaves = 0.55;
// Blobs that are mostly less like discs than this are a mesh of fibres.
constexpr double kLeastLikeness = 0.4;
// Below this, a few blobs may as well be anatomy, if there are enough to tell.
constexpr double kClearLikeness = 0.7;
constexpr std::size_t kTellingCells = 5;
// Blobs that are not this much wider than the least size that is tried are dust.
constexpr double kOverDust = 1.25;

// As the threshold doubles, the count of specks and grain falls several times over, and that of
// cells by less than this. The threshold is put where the one gives way to the other.
constexpr double kCellsKeptOnDoubling = 0.565;
constexpr double kLeastThreshold = 4.6;
constexpr double kLeastSureShare = 0.1;
constexpr double kHighestBend = 16;
constexpr double kThresholdStep = 1.03;
// People pass over what has less than this share of the typical cell's score. Where that is beyond
// the highest bend, the image is so clean that only the smaller share is needed.
constexpr double kLeastShareOfTypical = 0.3;
constexpr double kLeastShareIfClean = 0.15;

struct Sample {
  const CellImage* image = nullptr;
  std::vector<Image> patches;
  float least_noise = 0;
};

std::vector<Sample> samples_of(std::span<const CellImage> images, std::size_t patches, Run& run) {
  std::vector<Sample> samples(images.size());
  run.for_each(images.size(), [&](std::size_t i) {
    Sample& sample = samples[i] = {&images[i]};
    const std::size_t each = std::max<std::size_t>(1, patches / images.size());
    // The search for its cells will say what is wrong with it.
    std::ignore = failure_of([&] {
      const Pyramid pixels = images[i].open();
      for (const cv::Rect& box : patches_of({{}, pixels.size()}, kPatchSide, each)) {
        run.throw_if_cancelled();
        sample.patches.push_back(pixels.read(box));
        sample.least_noise = std::max(sample.least_noise, least_noise_of(sample.patches.back()));
      }
    });
  });
  return samples;
}

// Small cells have large views and are many, so one patch in so many is enough to judge their size.
std::size_t stride_for(std::span<const Sample> samples, double diameter) {
  double pixels = 0;
  std::size_t patches = 0;
  for (const Sample& sample : samples) {
    const double scale = kViewDiameter * sample.image->pixel / diameter;
    for (const Image& patch : sample.patches) pixels += scale * scale * patch.size().area();
    patches += sample.patches.size();
  }
  return 1 + static_cast<std::size_t>(pixels * kFewPatches / kMostViewPixels) /
                 std::max(patches, kFewPatches);
}

BlobView view_of(const Image& patch, double diameter_px, double pixel_aspect) {
  const Reduction reduction(patch.size(), view_size(patch.size(), diameter_px, pixel_aspect));
  Image view = Image::zeros(reduction.size());
  reduction.add(patch, {}, view, {});
  return BlobView(with_margin(view));
}

// In one of every `stride` patches. Their diameters are in the series' unit.
std::vector<FoundCell> cells_in(std::span<const Sample> samples, double diameter, double threshold,
                                Run& run, std::size_t stride = 1) {
  std::vector<std::vector<FoundCell>> by_sample(samples.size());
  run.for_each(samples.size(), [&](std::size_t i) {
    const Sample& sample = samples[i];
    const double diameter_px = diameter / sample.image->pixel;
    if (diameter_px < kLeastDiameterPx) return;
    std::vector<Image> patches;
    for (std::size_t k = i % stride; k < sample.patches.size(); k += stride)
      patches.push_back(sample.patches[k]);
    const auto view_at = [&](std::size_t k) {
      run.throw_if_cancelled();
      return view_of(patches[k], diameter_px, sample.image->pixel_aspect);
    };
    std::map<std::size_t, BlobView> held;
    std::vector<Ground> blocks;
    for (std::size_t n = 0, count = std::min(kHeldViews, patches.size()); n < count; ++n) {
      const std::size_t k = spread_index(n, count, patches.size());
      std::ranges::copy(held.emplace(k, view_at(k)).first->second.grounds(),
                        std::back_inserter(blocks));
    }
    Ground ground = ground_of(blocks);
    ground.noise = std::max(ground.noise, sample.least_noise);
    for (std::size_t k = 0; k < patches.size(); ++k) {
      const BlobView view = held.contains(k) ? held.at(k) : view_at(k);
      std::ranges::copy(view.cells(ground, threshold), std::back_inserter(by_sample[i]));
    }
  });
  std::vector<FoundCell> cells;
  for (const auto& some : by_sample) cells.insert(cells.end(), some.begin(), some.end());
  for (FoundCell& cell : cells) cell.diameter_px *= static_cast<float>(diameter / kViewDiameter);
  return cells;
}

double typical_diameter(std::span<const FoundCell> cells) {
  return median_of(measured(cells, [](const FoundCell& cell) { return cell.diameter_px; }));
}

double typical_likeness(std::span<const FoundCell> cells) {
  return median_of(measured(cells, [](const FoundCell& cell) { return cell.likeness; }));
}

std::optional<double> find_diameter(std::span<const Sample> samples, const CellSearch& search,
                                    Run& run) {
  std::optional<double> best;
  double most = 0;
  for (int rung = 0;; ++rung) {
    const double diameter = search.least_diameter * std::pow(std::numbers::sqrt2, rung);
    if (diameter > search.most_diameter) break;
    const std::size_t stride = stride_for(samples, diameter);
    const std::vector<FoundCell> cells = cells_in(samples, diameter, kSureScore, run, stride);
    double evidence = 0;
    for (const FoundCell& cell : cells) {
      const double misfit = std::log2(cell.diameter_px / diameter) / kSizeOctaves;
      evidence += std::log(cell.score / kSureScore) * std::pow(diameter, kSizePower) *
                  std::pow(cell.likeness, kLikenessPower) * std::exp(-misfit * misfit);
    }
    evidence *= static_cast<double>(stride);
    if (evidence <= most || typical_likeness(cells) < kLeastLikeness ||
        typical_diameter(cells) < kOverDust * search.least_diameter)
      continue;
    most = evidence;
    best = typical_diameter(cells);
  }
  if (!best) return best;
  const std::vector<FoundCell> cells = cells_in(samples, *best, kSureScore, run);
  return std::clamp(cells.empty() ? *best : typical_diameter(cells), search.least_diameter,
                    search.most_diameter);
}

// `cells` are all that reach kLeastThreshold over the root of 2.
double find_threshold(std::span<const FoundCell> cells) {
  std::vector<double> scores = measured(cells, [](const FoundCell& cell) { return cell.score; });
  std::ranges::sort(scores);
  const auto count_from = [&](double least) {
    return static_cast<double>(scores.end() - std::ranges::lower_bound(scores, least));
  };
  // With no bend, the cells themselves lie near the noise, unless hardly any stands clear of it.
  double threshold = count_from(kSureScore) > kLeastSureShare * count_from(kLeastThreshold)
                         ? kLeastThreshold
                         : kSureScore;
  for (int step = 0;; ++step) {
    const double score = kLeastThreshold * std::pow(kThresholdStep, step);
    if (score > kHighestBend) break;
    if (count_from(score * std::numbers::sqrt2) >
        kCellsKeptOnDoubling * count_from(score / std::numbers::sqrt2)) {
      threshold = score;
      break;
    }
  }
  // Each rise leaves the typical cell brighter.
  for (double last = 0; threshold > last;) {
    last = threshold;
    scores.erase(scores.begin(), std::ranges::lower_bound(scores, threshold));
    const double typical = median_of(scores);
    threshold = std::max({threshold, std::min(kLeastShareOfTypical * typical, kHighestBend),
                          kLeastShareIfClean * typical});
  }
  return threshold;
}

double to_three_digits(double value) {
  const double scale = std::pow(10, std::max(0.0, 2 - std::floor(std::log10(value))));
  return std::round(value * scale) / scale;
}

}  // namespace

CellSettings find_cell_settings(std::span<const CellImage> images, const CellSearch& search,
                                Run& run) {
  if (search.diameter && search.threshold) return {*search.diameter, *search.threshold};
  CellSettings settings;
  std::size_t sampled = 0;
  for (const std::size_t patches : {kFewPatches, kManyPatches}) {
    const std::vector<Sample> samples = samples_of(images, patches, run);
    std::size_t count = 0;
    for (const Sample& sample : samples) count += sample.patches.size();
    if (std::exchange(sampled, count) == count && count > 0) break;

    settings.diameter =
        search.diameter
            ? *search.diameter
            : to_three_digits(find_diameter(samples, search, run).value_or(search.usual_diameter));
    const std::vector<FoundCell> cells =
        cells_in(samples, settings.diameter, kLeastThreshold / std::numbers::sqrt2, run);
    std::vector<FoundCell> clear = cells;
    std::erase_if(clear, [](const FoundCell& cell) { return cell.score < kSureScore; });
    const std::size_t sure = clear.size();
    settings.supported = sure > 0;
    settings.doubtful = sure >= kTellingCells && sure < 2 * kEnoughCells &&
                        typical_likeness(clear) < kClearLikeness;
    settings.threshold = search.threshold.value_or(
        to_three_digits(settings.supported ? find_threshold(cells) : kSureScore));
    if (sure >= kEnoughCells) break;
  }
  return settings;
}

}  // namespace jetmatch
