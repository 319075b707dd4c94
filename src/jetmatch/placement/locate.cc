#include "jetmatch/placement/locate.h"

#include <algorithm>
#include <list>

namespace jetmatch {
namespace {

// Peaks of the survey that are refined: how many, and how far below the best.
constexpr std::size_t kMostPeaks = 5;
constexpr double kPeakWindow = 0.08;
// Refinement climbs about this many steps of the survey, so nearer starts would end alike.
constexpr int kPeakSeparation = 3;
// A fit gains no more than this after its first round.
constexpr double kCatchUp = 0.02;
constexpr int kMostRounds = 4;
constexpr double kStrideDeg = 7;
constexpr double kLeastToStrideDeg = 2.5;
constexpr double kSteepestStrideDeg = 17;
constexpr double kWorthAStride = 2e-4;

std::vector<Fit> peaks_of(RoughFits survey) {
  std::vector<Fit> peaks;
  while (peaks.size() < kMostPeaks) {
    const auto best = std::ranges::max_element(survey, {}, &Fit::score);
    if (best->score <= -1) break;
    // The second is always tried, because doubt is measured against it.
    if (peaks.size() > 1 && best->score < peaks.front().score - kPeakWindow) break;
    peaks.push_back(*best);
    const auto index = best - survey.begin();
    for (auto i = std::max<long>(0, index - kPeakSeparation);
         i <= std::min<long>(std::ssize(survey) - 1, index + kPeakSeparation); ++i) {
      survey[i].score = -1;
    }
  }
  return peaks;
}

// Refiners are costly to make, and most peaks show the section the same way up.
class Refiners {
 public:
  Refiners(const AtlasViews& views, const Specimen& specimen)
      : views_(views), specimen_(specimen) {}

  const Refiner& serving(const Fit& fit) {
    const Stance stance = stance_of(fit, views_);
    for (const auto& [made_for, refiner] : made_) {
      if (degrees_apart(made_for.rotation_deg, stance.rotation_deg) < 25 &&
          std::abs(made_for.log_scale - stance.log_scale) < 0.25) {
        return refiner;
      }
    }
    return made_.emplace_back(stance, Refiner(views_, specimen_, fit)).second;
  }

 private:
  const AtlasViews& views_;
  const Specimen& specimen_;
  std::list<std::pair<Stance, Refiner>> made_;
};

// The similarity may rise again at a steeper tilt than the album has, or than refinement reaches.
// This strides on while that pays.
RefinedFit steepened(RefinedFit fit, const Refiner& refiner, const Constraints& known,
                     const AtlasViews& views) {
  for (const auto& [angle, given] :
       {std::pair{&Tilt::ml_deg, known.tilt_ml_deg}, {&Tilt::dv_deg, known.tilt_dv_deg}}) {
    while (!given) {
      Tilt tilt = tilt_of(views.cut_of(fit.plane));
      if (std::abs(tilt.*angle) < kLeastToStrideDeg || std::abs(tilt.*angle) > kSteepestStrideDeg)
        break;
      tilt.*angle += std::copysign(kStrideDeg, tilt.*angle);
      Constraints held = known;
      held.tilt_ml_deg = tilt.ml_deg;
      held.tilt_dv_deg = tilt.dv_deg;
      RefinedFit next = refiner.refined(fit, held, 1);
      next.score -= tilt_cost(tilt, known);
      if (!(next.score > fit.score + kWorthAStride)) break;
      fit = std::max(next, refiner.refined(next, known, kMostRounds),
                     [](const Fit& a, const Fit& b) { return a.score < b.score; });
    }
  }
  return fit;
}

}  // namespace

Location locate(const Album& album, const AtlasViews& views, const Specimen& specimen,
                const Constraints& known) {
  // With its tilt free, a sagittal section has a twin of every fit in the other hemisphere.
  Constraints searched = known;
  if (views.cutting() == CuttingPlane::kSagittal && !known.depths && !known.mirrored &&
      !known.tilt_ml_deg && !known.tilt_dv_deg) {
    searched.depths = {views.depths().first_um, views.atlas().midline_um};
  }
  const auto [survey, lead] = search_album(album, views, specimen, searched);
  Location location{.lead = lead};
  for (const Fit& fit : survey) location.profile.push_back(static_cast<float>(fit.score));
  Refiners refiners(views, specimen);
  auto& fits = location.fits;
  for (const Fit& peak : peaks_of(survey))
    fits.push_back(refiners.serving(peak).refined(peak, known, 1));
  std::ranges::stable_sort(fits, std::greater(), &Fit::score);
  if (fits.empty()) return location;
  const double worth_finishing = fits.front().score - kCatchUp;
  for (RefinedFit& fit : fits) {
    if (fit.score > worth_finishing) fit = refiners.serving(fit).refined(fit, known, kMostRounds);
  }
  std::ranges::stable_sort(fits, std::greater(), &Fit::score);
  fits[0] = steepened(fits[0], refiners.serving(fits[0]), known, views);
  return location;
}

}  // namespace jetmatch
