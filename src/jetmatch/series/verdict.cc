#include "jetmatch/series/verdict.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

constexpr double kStepUnits = 0.25;
constexpr double kMarginUnits = 15;
// A peak of the posterior reaches this far each way.
constexpr double kPeakUnits = 1.75;
// A match has the worth of about this many independent measurements.
constexpr double kMeasurements = 44;
// The brain's own shape moves a peak, which limits that number, but seldom lifts another above it.
constexpr double kBetweenPeaks = 1.8;
// From this many widths on, the survey knows better than a peak does.
constexpr double kFarWidths = 5;
// A tilt of its own lets a section fit a range of depths this much wider.
constexpr double kFreeTiltWidening = 1.5;
// Away from the refined peaks the survey continues the nearest of them. It is less sure, and counts
// these nats less; within a few units of a peak it is not needed.
constexpr double kSurveyWorth = 0.5;
constexpr double kSurveyDiscount = 3.5;
constexpr double kSurveyOverruled = 8;
constexpr double kOverruledUnits = 2.5;
// No brain has quite the atlas's shape, which no series averages out: this share of a peak's width.
constexpr double kShapeError = 0.55;

// One deviation of a peak of the likelihood.
double width_um(const RefinedFit& fit, const AtlasViews& views) {
  const double units = std::sqrt(score_per_nat(fit) / (fit.landscape.curvature(0, 0) + 1e-4));
  return views.unit_um() * std::clamp(units, 0.3, 3.0);
}

// So many widths from a peak. As for Student's t, a shift of a few is not so rare.
double nats_lost(double widths) {
  constexpr double kDegrees = 4;
  return (kDegrees + 1) / 2 * std::log1p(widths * widths / kDegrees) +
         std::pow(widths / kFarWidths, 4);
}

// Linear between the album's depths, where both were searched.
double survey_at(const Location& location, const DepthGrid& grid, double depth_um) {
  const double at = std::clamp((depth_um - grid.first_um) / grid.step_um, 0.0, grid.count - 1.001);
  const auto below = static_cast<int>(at);
  const auto [low, high] = std::minmax(location.profile[below], location.profile[below + 1]);
  return low > -1 ? std::lerp(location.profile[below], location.profile[below + 1], at - below)
                  : high;
}

double distance_um(double a_um, double b_um, const AtlasViews& views) {
  if (views.cutting() != CuttingPlane::kSagittal) return std::abs(a_um - b_um);
  // The same level in the other hemisphere is a question of side, not of depth.
  const double midline = views.atlas().midline_um;
  return std::abs(std::abs(a_um - midline) - std::abs(b_um - midline));
}

}  // namespace

DepthGrid belief_grid(const AtlasViews& views) {
  const auto [first, last] = views.depths();
  const double step = kStepUnits * views.unit_um();
  const double margin = kMarginUnits * views.unit_um();
  return {first - margin, step, static_cast<int>((last - first + 2 * margin) / step) + 1};
}

double score_per_nat(const RefinedFit& fit) {
  return std::max(1 - fit.similarity, 0.01) / kMeasurements;
}

DepthCurve log_likelihood_of(const Location& location, const Constraints& known,
                             const AtlasViews& views) {
  const DepthGrid grid = belief_grid(views);
  const DepthGrid album = depth_grid(views);
  const DepthRange range = known.depths.value_or(views.depths());
  const auto depth_at = [&](int i) {
    return std::clamp(grid.at(i), range.first_um, range.last_um);
  };
  const RefinedFit& best = location.fits.front();
  const double per_nat = score_per_nat(best) / kBetweenPeaks;
  const auto nats_of = [&](const Fit& fit) { return (fit.score - best.score) / per_nat; };
  const std::vector<double> peaks_um =
      measured(location.fits, [&](const Fit& fit) { return views.depth_of(fit.plane); });
  DepthCurve curve(grid.count);
  for (int i = 0; i < grid.count; ++i) {
    double nats = -HUGE_VAL;
    std::size_t nearest = 0;
    for (std::size_t k = 0; k < peaks_um.size(); ++k) {
      const RefinedFit& fit = location.fits[k];
      const double width = width_um(fit, views) * (known.tilt_dv_deg ? 1 : kFreeTiltWidening);
      nats = std::max(nats, nats_of(fit) - nats_lost((grid.at(i) - peaks_um[k]) / width));
      if (std::abs(grid.at(i) - peaks_um[k]) < std::abs(grid.at(i) - peaks_um[nearest]))
        nearest = k;
    }
    const double units = (grid.at(i) - peaks_um[nearest]) / views.unit_um();
    const double rise =
        survey_at(location, album, depth_at(i)) - survey_at(location, album, peaks_um[nearest]);
    const double survey =
        std::min(0.0, nats_of(location.fits[nearest]) + kSurveyWorth * rise / per_nat) -
        kSurveyDiscount - kSurveyOverruled * std::exp(-std::pow(units / kOverruledUnits, 2) / 2);
    const double beyond = (grid.at(i) - depth_at(i)) / views.unit_um();
    curve[i] = static_cast<float>(std::max(nats, survey) - beyond * beyond / 2);
  }
  return curve;
}

Verdict verdict_of(const DepthBelief& belief, const RefinedFit& best, const AtlasViews& views) {
  const DepthGrid grid = belief_grid(views);
  const DepthCurve& chances = belief.posterior;
  Verdict verdict{.astray = belief.astray, .soundness = belief.soundness};
  // The likeliest peak is the one with the most chance, which need not be the highest.
  const auto reach = static_cast<int>(kPeakUnits / kStepUnits);
  const auto mean_around = [&](int middle) {
    std::pair<double, double> chance_and_mean;
    auto& [chance, mean] = chance_and_mean;
    for (int i = std::max(0, middle - reach); i < std::min(grid.count, middle + reach + 1); ++i) {
      chance += chances[i];
      mean += chances[i] * grid.at(i);
    }
    mean /= chance + 1e-300;
    return chance_and_mean;
  };
  std::pair<double, double> likeliest;
  for (int i = 0; i < grid.count; ++i) likeliest = std::max(likeliest, mean_around(i));
  verdict.depth_um = likeliest.second;

  std::vector<double> by_distance(grid.count);
  float likeliest_rival = -1;
  for (int i = 0; i < grid.count; ++i) {
    const double away_um = distance_um(grid.at(i), verdict.depth_um, views);
    by_distance[std::min(grid.count - 1, static_cast<int>(away_um / grid.step_um))] += chances[i];
    if (away_um <= kRivalUnits * views.unit_um()) continue;
    verdict.rival_chance += chances[i];
    if (chances[i] > likeliest_rival)
      verdict.rival_um = std::clamp(grid.at(i), views.depths().first_um, views.depths().last_um);
    likeliest_rival = std::max(likeliest_rival, chances[i]);
  }
  double steps = 0;
  for (double left = 0.95; const double chance : by_distance) {
    steps += chance < left ? 1 : left / chance;
    if ((left -= chance) <= 0) break;
  }
  verdict.sd_um = std::hypot(steps * grid.step_um / 2, kShapeError * width_um(best, views));
  return verdict;
}

}  // namespace jetmatch
