#include "jetmatch/series/seating.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/base/statistics.h"
#include "jetmatch/series/soundness.h"

namespace jetmatch {
namespace {

// A refined fit speaks for the depths within this distance.
constexpr double kFitReachUnits = 3;
// How well a person knows a depth.
constexpr double kStatedSdUnits = 0.2;
// No brain is this far from the size of its series, in the logarithm.
constexpr double kOddLogScale = 0.5;
// A match that leaves less than this much more unexplained than is usual, in the logarithm, is the
// likelier to be sound.
constexpr double kTellingExcess = 0.55;
constexpr double kNatsPerExcess = 7;
constexpr double kMostNatsOfScore = 3;

Testimony testimony_of(const Member& member, const Leads& leads, const AtlasViews& views) {
  Testimony testimony{1.0 * member.number.value_or(0)};
  if (!member.depth_is_held()) {
    testimony.log_likelihood = log_likelihood_of(member.location, member.known, views);
    testimony.soundness = leads.soundness_at(member.lead);
    return testimony;
  }
  const DepthGrid grid = belief_grid(views);
  for (int i = 0; i < grid.count; ++i) {
    const double units = (grid.at(i) - member.known.depths->first_um) / views.unit_um();
    testimony.log_likelihood.push_back(
        static_cast<float>(-std::pow(units / kStatedSdUnits, 2) / 2));
  }
  return testimony;
}

// In a series of one stain the scores can be compared too: a chance match leaves more unexplained.
double with_score(double soundness, const Member& member, double usual_per_nat) {
  const double excess = std::log(score_per_nat(member.location.fits.front()) / usual_per_nat);
  const double odds =
      std::exp(std::clamp(kNatsPerExcess * (kTellingExcess - excess), 0.0, kMostNatsOfScore));
  return odds * soundness / (odds * soundness + 1 - soundness);
}

// The best fit near `depth_um`. If there is none yet, the member's location gains one.
std::optional<RefinedFit> fit_near(const Placer& placer, Member& member, double depth_um) {
  const AtlasViews& views = placer.views;
  const double reach_um = kFitReachUnits * views.unit_um();
  const DepthRange range = member.known.depths.value_or(views.depths());
  depth_um = std::clamp(depth_um, range.first_um, range.last_um);
  std::vector<RefinedFit>& fits = member.location.fits;
  for (const RefinedFit& fit : fits) {
    if (std::abs(views.depth_of(fit.plane) - depth_um) <= reach_um + 1) return fit;
  }
  Constraints known = member.known;
  known.depths = {std::max(range.first_um, depth_um - reach_um),
                  std::min(range.last_um, depth_um + reach_um)};
  const Location near = locate(placer.album, views, *member.specimen, known);
  if (near.fits.empty()) return std::nullopt;
  fits.insert(std::ranges::upper_bound(fits, near.fits[0].score, std::greater(), &Fit::score),
              near.fits[0]);
  return near.fits[0];
}

// Gives a member the fit at its verdict's depth. Alone or astray, that is a peak of its own.
void take_seat(const Placer& placer, Member& member) {
  const AtlasViews& views = placer.views;
  const Verdict& verdict = member.verdict;
  member.fit = member.location.fits.front();
  if (!verdict.expected_um || member.depth_is_held()) return;
  member.fit = fit_near(placer, member, verdict.depth_um).value_or(*member.fit);
  if (verdict.astray > 0.5) return;
  const Fit moved{views.at_depth(member.fit->plane, verdict.depth_um), member.fit->extent};
  const Landscape landscape = member.fit->landscape;
  member.fit = Refiner(views, *member.specimen, *member.fit).aligned(moved, member.known);
  member.fit->landscape = landscape;
}

bool has_odd_size(const Member& member) {
  const auto& scale = member.known.log_scale;
  return scale && std::abs(log_scale_of(member.fit->plane) - scale->value) > kOddLogScale;
}

// The plane that `member` would have if it lay in its picture as `model` does in its own.
Fit laid_like(const Member& model, const Member& member, const AtlasViews& views) {
  const auto middle = [](const Member& m) {
    return 0.5 *
           PixelPoint{1.0 * m.specimen->full_size().width, 1.0 * m.specimen->full_size().height};
  };
  const double ratio = member.pixel_size_um && model.pixel_size_um
                           ? *member.pixel_size_um / *model.pixel_size_um
                           : 1;
  const Plane plane = model.fit->plane * Affine2::translation(middle(model)) *
                      Affine2::scaling(ratio, ratio) * Affine2::translation(-1 * middle(member));
  return {views.moved_to(plane, views.cut_of(member.fit->plane)), model.fit->extent};
}

// A picture that says little is also tried as its nearest clear neighbour lies. It can be fitted
// somehow at any size, so if the best is no brain's, it is simply laid like that neighbour.
void learn_from_neighbours(const Placer& placer, std::span<Member* const> numbered) {
  const AtlasViews& views = placer.views;
  std::vector<const Member*> clear;
  std::vector<Member*> unclear;
  for (Member* member : numbered) {
    if (member->lead > kClearLead && !has_odd_size(*member)) clear.push_back(member);
    if (member->lead <= kClearLead && member->known.log_scale && !member->known.rotation_deg)
      unclear.push_back(member);
  }
  placer.run.for_each(clear.empty() ? 0 : unclear.size(), [&](std::size_t i) {
    Member& member = *unclear[i];
    const Member& model = *std::ranges::min(clear, {}, [&](const Member* other) {
      return std::abs(1.0 * *other->number - *member.number);
    });
    const Fit laid = laid_like(model, member, views);
    if (!member.known.allows(laid.extent, pose_of(laid.plane, views.cutting()).mirrored)) return;
    const RefinedFit aligned = Refiner(views, *member.specimen, laid).aligned(laid, member.known);
    if (aligned.score > member.fit->score) member.fit = aligned;
    if (!has_odd_size(member)) return;
    member.fit->plane = laid.plane;
    member.fit->extent = laid.extent;
    member.verdict.soundness = 0;
  });
}

std::vector<Member*> numbered_among(std::span<Member> members) {
  std::vector<Member*> numbered;
  for (Member& member : members) {
    if (member.fit && member.number) numbered.push_back(&member);
  }
  std::ranges::stable_sort(numbered, {}, &Member::number);
  return numbered;
}

// The survey is rough, so the chain is inferred again once each member has been refined where the
// others expect it.
std::optional<ChainPosterior> weigh_together(const Placer& placer,
                                             std::span<Member* const> numbered, const Leads& leads,
                                             std::optional<double> spacing_um) {
  std::vector<Testimony> testimonies(numbered.size());
  const double usual = median_of(measured(
      numbered, [](const Member* member) { return score_per_nat(member->location.fits.front()); }));
  const DepthGrid grid = belief_grid(placer.views);
  const int beyond = grid.nearest(placer.views.depths().first_um);
  const auto infer = [&](const std::optional<ChainPosterior>& rough) {
    placer.run.for_each("fitting the order", numbered.size(), [&](std::size_t i) {
      if (rough) (void)fit_near(placer, *numbered[i], rough->sections[i].expected_um);
      testimonies[i] = testimony_of(*numbered[i], leads, placer.views);
      if (!numbered[i]->known.depths) testimonies[i].unknown_depths = beyond;
      testimonies[i].soundness = with_score(testimonies[i].soundness, *numbered[i], usual);
    });
    return infer_depths(testimonies, grid, spacing_um, placer.run);
  };
  const std::optional<ChainPosterior> rough = infer({});
  return rough ? infer(rough) : rough;
}

}  // namespace

Seating seat(const Placer& placer, std::span<Member> members, bool in_order,
             std::optional<double> spacing_um) {
  const AtlasViews& views = placer.views;
  const Leads leads = leads_of(members);
  const std::vector<Member*> numbered = numbered_among(members);
  // Without a spacing, two sections are in order wherever they lie.
  const bool has_order = in_order && std::ssize(numbered) >= (spacing_um ? 2 : 3) &&
                         numbered.front()->number != numbered.back()->number;
  const std::optional<ChainPosterior> chain =
      has_order ? weigh_together(placer, numbered, leads, spacing_um) : std::nullopt;
  std::vector<const DepthBelief*> beliefs(members.size());
  for (std::size_t i = 0; chain && i < numbered.size(); ++i)
    beliefs[numbered[i] - members.data()] = &chain->sections[i];

  placer.run.for_each("fitting the order", members.size(), [&](std::size_t i) {
    Member& member = members[i];
    if (!member.fit) return;
    member.verdict =
        verdict_of(beliefs[i] ? *beliefs[i] : belief_alone(testimony_of(member, leads, views)),
                   member.location.fits.front(), views);
    if (beliefs[i]) member.verdict.expected_um = beliefs[i]->expected_um;
    take_seat(placer, member);
  });
  if (!chain) return {.contradicts_numbers = has_order};
  learn_from_neighbours(placer, numbered);
  return {chain->spacing_um};
}

}  // namespace jetmatch
