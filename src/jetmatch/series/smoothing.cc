#include "jetmatch/series/smoothing.h"

#include <limits>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

constexpr double kUnknownVariance = 1e18;
// A reading counts for half at two deviations from the path, and for nothing soon after.
constexpr double kOutlierSquare = 4;
// Even a perfect series wanders against the atlas by this share of its spacing.
constexpr double kLeastUnevenness = 0.03;

struct Gaussian {
  double mean = 0;
  double variance = kUnknownVariance;
};

Gaussian joined(Gaussian a, Gaussian b) {
  const double gain = a.variance / (a.variance + b.variance);
  return {std::lerp(a.mean, b.mean, gain), gain * b.variance};
}

// Departures from the line, and the variance of the walk from each to the next.
struct Chain {
  std::vector<Gaussian> offsets;
  std::vector<double> steps;
};

// What all the others say of each offset, from a Kalman filter in each direction.
std::vector<Gaussian> expectations(const Chain& chain) {
  const std::size_t count = chain.offsets.size();
  std::vector<Gaussian> result(count);
  for (std::size_t i = 1; i < count; ++i) {
    result[i] = joined(result[i - 1], chain.offsets[i - 1]);
    result[i].variance += chain.steps[i - 1];
  }
  Gaussian later;
  for (std::size_t i = count - 1; i-- > 0;) {
    later = joined(later, chain.offsets[i + 1]);
    later.variance += chain.steps[i];
    result[i] = joined(result[i], later);
  }
  return result;
}

// The median slope between readings a third of the series apart.
double robust_spacing(std::span<const Reading> readings, double guess) {
  std::vector<Reading> usable;
  std::ranges::copy_if(readings, std::back_inserter(usable),
                       [](const Reading& reading) { return std::isfinite(reading.sd); });
  std::vector<double> slopes;
  for (const std::size_t apart : {usable.size() / 3, usable.size() / 2, 2 * usable.size() / 3}) {
    for (std::size_t i = 0; i + apart < usable.size(); ++i) {
      const double numbers = usable[i + apart].number - usable[i].number;
      if (numbers > 0) slopes.push_back((usable[i + apart].depth - usable[i].depth) / numbers);
    }
  }
  const double spacing = median_of(slopes);
  return spacing * guess > 0 ? spacing : guess;
}

// A running median keeps jumps and ignores a swapped pair.
std::vector<double> running_median(const std::vector<Gaussian>& offsets) {
  constexpr std::ptrdiff_t kWindow = 5;
  std::vector<std::ptrdiff_t> usable;
  for (std::ptrdiff_t i = 0; i < std::ssize(offsets); ++i) {
    if (offsets[i].variance < kUnknownVariance) usable.push_back(i);
  }
  std::vector<double> result;
  const std::ptrdiff_t window = std::min(kWindow, std::ssize(usable));
  for (std::ptrdiff_t i = 0; i < std::ssize(offsets); ++i) {
    const std::ptrdiff_t place = std::ranges::lower_bound(usable, i) - usable.begin();
    const std::ptrdiff_t first =
        std::clamp<std::ptrdiff_t>(place - window / 2, 0, std::ssize(usable) - window);
    result.push_back(median_of(measured(std::span(usable).subspan(first, window),
                                        [&](std::ptrdiff_t j) { return offsets[j].mean; })));
  }
  return result;
}

// The log-likelihood of a chain, with heavy tails.
double plausibility(const Chain& chain) {
  double total = 0;
  Gaussian state;
  for (std::size_t i = 0; i < chain.offsets.size(); ++i) {
    const Gaussian& offset = chain.offsets[i];
    const double variance = state.variance + offset.variance;
    if (variance < kUnknownVariance / 4) {
      total -= std::log(variance) / 2 +
               3 * std::log1p(std::pow(offset.mean - state.mean, 2) / (5 * variance));
    }
    state = joined(state, offset);
    if (i < chain.steps.size()) state.variance += chain.steps[i];
  }
  return total;
}

// The chain in which readings far from `path` count for little, and its large steps are free.
Chain forgiving(Chain chain, std::span<const Reading> readings, const std::vector<double>& path,
                double scatter) {
  for (std::size_t i = 0; i < readings.size(); ++i) {
    Gaussian& offset = chain.offsets[i];
    if (readings[i].trusted) continue;
    const double squared = std::pow(offset.mean - path[i], 2) / (offset.variance + scatter);
    offset.variance *= 1 + std::pow(squared / kOutlierSquare, 3);
    offset.variance = std::min(offset.variance, kUnknownVariance);
  }
  return chain;
}

}  // namespace

SmoothedSeries smooth_series(std::span<const Reading> readings, double spacing, bool known) {
  if (!known) spacing = robust_spacing(readings, spacing);
  Chain chain;
  for (const Reading& reading : readings) {
    chain.offsets.push_back({reading.depth - spacing * reading.number,
                             std::min(reading.sd * reading.sd, kUnknownVariance)});
  }
  const std::vector<double> path = running_median(chain.offsets);
  std::vector<double> gaps;
  std::vector<double> changes;
  for (std::size_t i = 1; i < readings.size(); ++i) {
    gaps.push_back(std::abs(spacing) * (readings[i].number - readings[i - 1].number));
    changes.push_back(path[i] - path[i - 1]);
  }
  // How far the path itself wanders from one section to the next.
  const double scatter = std::pow(robust_sd_of(changes), 2);
  const double usual_sd = std::sqrt(
      median_of(measured(chain.offsets, [](const Gaussian& offset) { return offset.variance; })));
  const double usual_gap = std::max(median_of(gaps), 1e-9);
  chain = forgiving(chain, readings, path, scatter);

  // The walk's deviation over a usual gap, as a share of that gap.
  Chain best;
  double best_plausibility = -std::numeric_limits<double>::infinity();
  for (double unevenness = kLeastUnevenness; unevenness < 2; unevenness *= 1.4) {
    chain.steps.clear();
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      const double variance = unevenness * unevenness * usual_gap * gaps[i];
      const bool jumps = std::pow(changes[i], 2) > 9 * (variance + usual_sd * usual_sd);
      chain.steps.push_back(variance + (jumps ? changes[i] * changes[i] : 0));
    }
    // Most series are cut evenly, so unevenness has to show.
    const double score = plausibility(chain) - std::log(unevenness);
    if (score > best_plausibility) std::tie(best, best_plausibility) = std::tie(chain, score);
  }

  SmoothedSeries result{spacing};
  const std::vector<Gaussian> expected = expectations(best);
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const auto estimate = [&](Gaussian offset) {
      return Estimate{offset.mean + spacing * readings[i].number, std::sqrt(offset.variance)};
    };
    result.expected.push_back(estimate(expected[i]));
    result.joined.push_back(estimate(joined(expected[i], best.offsets[i])));
  }
  return result;
}

}  // namespace jetmatch
