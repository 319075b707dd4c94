#include "jetmatch/series/readings.h"

#include <algorithm>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

constexpr std::size_t kSamples = 7;
// A reading is as good as this quantile of its samples, so that it must suit most of them.
constexpr double kMost = 0.35;
// Leads: one that leaves no room for a better reading, and the least that a better one has,
// outright and as a multiple of the given one's.
constexpr double kUnrivalledLead = 1;
constexpr double kLeastLead = 0.9;
constexpr double kTimesBetter = 1.3;
// Its score may be no more than this below the given one's. Whole sections taken for crops lose
// more.
constexpr double kScoreSlack = 0.01;
// Sections on one slide differ in size by this share from the atlas's, and a wrong size costs at
// most this similarity.
constexpr double kScaleSd = 0.1;
constexpr double kScaleStrength = 0.25;

Resemblance resemblance_of(const Specimen& specimen, Constraints known, const Placer& placer) {
  if (placer.views.cutting() == CuttingPlane::kSagittal) known.mirrored.reset();
  const AlbumMatch match = search_album(placer.album, placer.views, specimen, known);
  const Fit best = std::ranges::max(match.fits, {}, &Fit::score);
  const PixelPoint centre = specimen.spreads().front().centre;
  const PixelPoint to_twin =
      best.plane.project(placer.views.reflected(best.plane)(centre)) - centre;
  return {best.score, match.lead, log_scale_of(best.plane),
          best.extent == Hemisphere::kWhole ? PixelPoint() : to_twin};
}

}  // namespace

Judge judge_for(const Reading& reading, const PlacerFor& placer_for) {
  if (reading.partial) return {};
  return [=](const Tissue& tissue, std::optional<double> log_scale) -> Resemblance {
    Constraints known{.tilt_ml_deg = 0, .tilt_dv_deg = 0};
    if (log_scale) known.log_scale = {*log_scale, kScaleSd, kScaleStrength};
    return resemblance_of(Specimen::of_tissue(tissue), known, placer_for(reading));
  };
}

std::optional<Reading> better_reading(const Brain& brain, const Specimens& specimens,
                                      const PlacerFor& placer_for, Run& run) {
  std::vector<const Section*> read;
  for (const Section& section : brain.sections) {
    if (specimens.find(section) != nullptr) read.push_back(&section);
  }
  const auto resemblance_as = [&](const Reading& reading) {
    const Placer placer = placer_for(reading);
    std::vector<Resemblance> samples(std::min(kSamples, read.size()));
    Specimens parts(true);
    run.for_each(samples.size(), [&](std::size_t i) {
      const Section& section = *read[spread_index(i, samples.size(), read.size())];
      const std::optional<Specimen>& specimen =
          reading.partial ? parts.add(section) : *specimens.find(section);
      if (specimen) samples[i] = resemblance_of(*specimen, {}, placer);
    });
    return Resemblance{quantile_of(measured(samples, std::mem_fn(&Resemblance::score)), kMost),
                       quantile_of(measured(samples, std::mem_fn(&Resemblance::lead)), kMost)};
  };
  if (read.empty() || brain.options.partial) return std::nullopt;
  const Reading given{brain.options.plane};
  const Resemblance as_given = resemblance_as(given);
  if (as_given.lead > kUnrivalledLead) return std::nullopt;

  std::vector<Reading> rivals;
  // What was found on a slide has an outline.
  if (std::ranges::all_of(read, [](const Section* section) { return section->parts == 1; }))
    rivals.push_back({given.plane, true});
  for (const auto plane :
       {CuttingPlane::kCoronal, CuttingPlane::kSagittal, CuttingPlane::kHorizontal}) {
    if (plane != given.plane) rivals.push_back({plane, false});
  }
  std::optional<Reading> best;
  double most = std::max(kLeastLead, kTimesBetter * as_given.lead);
  for (const Reading& rival : rivals) {
    const Resemblance own = resemblance_as(rival);
    if (own.lead > most && own.score > as_given.score - kScoreSlack)
      std::tie(most, best) = std::tie(own.lead, rival);
  }
  return best;
}

}  // namespace jetmatch
