#include "jetmatch/series/seating.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/series/soundness.h"

namespace jetmatch {
namespace {

// A refined fit speaks for the depths within this distance.
constexpr double kFitReachUnits = 3;
// How well a person knows a depth.
constexpr double kStatedSdUnits = 0.2;
// A fit is of another size than its series beyond this many deviations.
constexpr double kOddScaleDeviations = 4;

Testimony testimony_of(const Member& member, double sound_share, const AtlasViews& views) {
  Testimony testimony{1.0 * member.number.value_or(0)};
  if (!member.depth_is_held()) {
    testimony.log_likelihood = log_likelihood_of(member.location, member.known, views);
    testimony.soundness = soundness_of(member.lead, sound_share);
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

bool lies_as_usual(const Member& member, const AtlasViews& views) {
  const Stance stance = stance_of(*member.fit, views);
  const Constraints& known = member.known;
  const auto& scale = known.log_scale;
  return !(scale && std::abs(stance.log_scale - scale->value) > kOddScaleDeviations * scale->sd) &&
         degrees_apart(stance.rotation_deg,
                       known.usual_rotation_deg.value_or(stance.rotation_deg)) < 45;
}

// A picture that says nothing can still be fitted somehow, at any size. It is likelier to lie in
// its picture as its nearest sound neighbour does.
void lay_like_neighbours(std::span<Member* const> numbered, const AtlasViews& views) {
  const auto is_sound = [](const Member* member) { return member->verdict.soundness > 0.5; };
  for (Member* member : numbered) {
    if (is_sound(member) || lies_as_usual(*member, views) || member->known.rotation_deg) continue;
    const Member* model = std::ranges::min(numbered, {}, [&](const Member* other) {
      return std::pair(!(is_sound(other) && lies_as_usual(*other, views)),
                       std::abs(1.0 * *other->number - *member->number));
    });
    if (!is_sound(model)) continue;
    const auto middle = [](const Member* m) {
      return PixelPoint{m->specimen->full_size().width / 2.0,
                        m->specimen->full_size().height / 2.0};
    };
    const double ratio = member->pixel_size_um && model->pixel_size_um
                             ? *member->pixel_size_um / *model->pixel_size_um
                             : 1;
    const Plane plane = model->fit->plane * Affine2::translation(middle(model)) *
                        Affine2::scaling(ratio, ratio) * Affine2::translation(-1 * middle(member));
    member->fit->plane = views.moved_to(plane, views.cut_of(member->fit->plane));
    member->fit->extent = model->fit->extent;
  }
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
                                             std::span<Member* const> numbered, double sound_share,
                                             std::optional<double> spacing_um) {
  std::vector<Testimony> testimonies(numbered.size());
  const auto infer = [&](const std::optional<ChainPosterior>& rough) {
    placer.run.for_each("fitting the order", numbered.size(), [&](std::size_t i) {
      if (rough) (void)fit_near(placer, *numbered[i], rough->sections[i].expected_um);
      testimonies[i] = testimony_of(*numbered[i], sound_share, placer.views);
    });
    return infer_depths(testimonies, belief_grid(placer.views), spacing_um, placer.run);
  };
  const std::optional<ChainPosterior> rough = infer({});
  return rough ? infer(rough) : rough;
}

}  // namespace

Seating seat(const Placer& placer, std::span<Member> members, bool in_order,
             std::optional<double> spacing_um) {
  const AtlasViews& views = placer.views;
  const double sound_share = sound_share_of(members);
  const std::vector<Member*> numbered = numbered_among(members);
  // Without a spacing, two sections are in order wherever they lie.
  const bool has_order = in_order && std::ssize(numbered) >= (spacing_um ? 2 : 3) &&
                         numbered.front()->number != numbered.back()->number;
  const std::optional<ChainPosterior> chain =
      has_order ? weigh_together(placer, numbered, sound_share, spacing_um) : std::nullopt;
  std::vector<const DepthBelief*> beliefs(members.size());
  for (std::size_t i = 0; chain && i < numbered.size(); ++i)
    beliefs[numbered[i] - members.data()] = &chain->sections[i];

  placer.run.for_each("fitting the order", members.size(), [&](std::size_t i) {
    Member& member = members[i];
    if (!member.fit) return;
    member.verdict = verdict_of(
        beliefs[i] ? *beliefs[i] : belief_alone(testimony_of(member, sound_share, views)),
        member.location.fits.front(), views);
    if (beliefs[i]) member.verdict.expected_um = beliefs[i]->expected_um;
    take_seat(placer, member);
  });
  if (!chain) return {.contradicts_numbers = has_order};
  lay_like_neighbours(numbered, views);
  return {chain->spacing_um};
}

}  // namespace jetmatch
