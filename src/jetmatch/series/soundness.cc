#include "jetmatch/series/soundness.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/base/statistics.h"
#include "jetmatch/placement/coherence.h"
#include "jetmatch/placement/fit_warp.h"

namespace jetmatch {
namespace {

// Chance leads are about exponential with this mean: those of faces, drawings, and sections in the
// wrong place or plane.
constexpr double kChanceLead = 0.4;
// Sound ones have a gamma distribution of shape 2, but for this share of round sections, which look
// alike any way up.
constexpr double kRoundShare = 0.4;
// A fold or a tear can mislead even a clear match.
constexpr double kMostSoundness = 0.997;
// Before any is seen, a set counts as this many sections like these. No share is ever larger, since
// its one stray may be the section in question.
constexpr double kPriorSections = 2;
constexpr Leads kPrior{0.75, 3};
constexpr double kLargestShare = 0.93;
constexpr double kLeastUsualLead = 1.5;

// The median coherence of a set. Rats have 0.1 to 0.2 in the mouse, and mice 0.3 to 0.55.
constexpr double kForeignCoherence = 0.245;
constexpr double kNativeCoherence = 0.3;
// A stain with less inner contrast than this has less to agree with, and is held to less.
constexpr double kTellingContrast = 0.022;
// Paraffin shrinks a brain by up to a third, but nothing makes it much larger. A rat's is half as
// wide again as a mouse's.
constexpr double kOddSize = 1.5;
constexpr double kLargestOwnSize = 1.12;
constexpr std::size_t kCoherenceSample = 15;

}  // namespace

double Leads::soundness_at(double lead) const {
  const double x = lead / usual;
  const double sound =
      sound_share / usual * std::lerp(4 * x * std::exp(-2 * x), std::exp(-x), kRoundShare);
  const double chance = (1 - sound_share) / kChanceLead * std::exp(-lead / kChanceLead);
  return kMostSoundness * sound / (sound + chance);
}

Leads leads_of(std::span<const Member> members) {
  constexpr int kRounds = 20;
  Leads leads = kPrior;
  for (int round = 0; round < kRounds; ++round) {
    double all = kPriorSections;
    double sound = kPriorSections * kPrior.sound_share;
    double sum = sound * kPrior.usual;
    for (const Member& member : members) {
      if (!member.fit) continue;
      const double soundness = leads.soundness_at(member.lead);
      ++all;
      sound += soundness;
      sum += soundness * member.lead;
    }
    leads = {std::min(sound / all, kLargestShare), std::max(sum / sound, kLeastUsualLead)};
  }
  return leads;
}

std::optional<double> size_against_atlas(std::span<const Member> members) {
  std::vector<double> ratios;
  for (const Member& member : members) {
    if (!member.pixel_size_um) return std::nullopt;
    if (member.fit && member.verdict.soundness > 0.5)
      ratios.push_back(*member.pixel_size_um / std::exp(log_scale_of(member.fit->plane)));
  }
  return ratios.empty() ? std::nullopt : std::optional(median_of(ratios));
}

bool is_odd_size(std::optional<double> ratio) {
  return ratio && std::max(*ratio, 1 / *ratio) > kOddSize;
}

bool seem_another_species(const Placer& placer, std::span<const Member> members) {
  const std::optional<double> size = size_against_atlas(members);
  const bool size_is_odd = is_odd_size(size);
  if (size && !size_is_odd && *size < kLargestOwnSize) return false;
  const AtlasViews& views = placer.views;
  // Elsewhere fine structure agrees as little in the right species: a painting has none, single
  // cells show none, and the long sections of other planes bend too much.
  const bool shows = !views.atlas().painted && views.cutting() == CuttingPlane::kCoronal;
  std::vector<const Member*> telling;
  std::size_t sound = 0;
  for (const Member& member : members) {
    if (!member.fit || member.verdict.soundness < 0.5) continue;
    ++sound;
    if (size_is_odd || (shows && !member.as_mounted->closeup().sparse)) telling.push_back(&member);
  }
  if (2 * telling.size() <= sound) return false;
  Warper warper(views);
  const auto coherence = [&](bool unbent) {
    std::vector<double> each(std::min(kCoherenceSample, telling.size()));
    placer.run.for_each("checking the atlas", each.size(), [&](std::size_t i) {
      const Member& member = *telling[spread_index(i, each.size(), telling.size())];
      each[i] =
          coherence_of(unbent ? warper.unbent({*member.as_mounted, member.pieces(), *member.fit})
                              : *member.specimen,
                       *member.fit, views);
    });
    return median_of(each);
  };
  // Bends hide coherence too, but are only worth taking out if it is low.
  if (coherence(false) > kNativeCoherence) return false;
  if (size_is_odd) return true;
  const double contrast = median_of(
      measured(telling, [](const Member* member) { return member->specimen->inner_contrast(); }));
  return coherence(true) <
         kForeignCoherence * std::min(1.0, std::pow(contrast / kTellingContrast, 2));
}

}  // namespace jetmatch
