#include "jetmatch/series/series.h"

#include <fmt/format.h>

#include <algorithm>

#include "jetmatch/series/conclude.h"
#include "jetmatch/series/doubt.h"
#include "jetmatch/series/habits.h"
#include "jetmatch/series/mending.h"
#include "jetmatch/series/order.h"
#include "jetmatch/series/sides.h"

#include "jetmatch/series/landmarks.h"

namespace jetmatch {
namespace {

// Tissue shrinks and files misstate their pixel size, so that only settles a close call.
Belief belief_in(double pixel_size_um) { return {std::log(pixel_size_um), 0.12, 0.03}; }

void locate_member(const Placer& placer, Member& member) {
  member.location = locate(placer.album, placer.views, *member.specimen, member.known);
  if (!member.location.fits.empty()) member.fit = member.location.fits.front();
}

// A stated pixel size that makes the brain another animal's size would also spoil every area.
void check_size(const Habits& habits, std::span<const Member> members, const AtlasViews& views,
                std::vector<std::string>& warnings) {
  // Paraffin shrinks a brain by up to a third.
  constexpr double kMostLogRatio = 0.42;
  const auto is_stated = [](const Member& member) { return member.pixel_size_um.has_value(); };
  if (!habits.log_scale || !std::ranges::all_of(members, is_stated)) return;
  if (std::abs(habits.log_scale->value) < kMostLogRatio) return;
  warnings.push_back(fmt::format(
      "by their pixel size, these sections are {:.2g} times as wide as {}. Check the atlas, or "
      "give the right --pixel-size",
      std::exp(-habits.log_scale->value), views.atlas().name));
}

}  // namespace

PlacedSeries place_series(const Placer& placer, std::vector<Member> members,
                          const SeriesOptions& options) {
  const AtlasViews& views = placer.views;
  for (Member& member : members) {
    if (member.pixel_size_um && !member.known.log_scale) {
      member.known.log_scale = belief_in(*member.pixel_size_um);
    }
  }
  placer.run.for_each("mending", members.size(), [&](std::size_t i) { mend(placer, members[i]); });
  const bool shares = options.sharing != Sharing::kNothing && members.size() > 1;
  const std::optional<Habits> habits = shares ? learn_habits(placer, members) : std::nullopt;

  placer.run.for_each("placing", members.size(), [&](std::size_t i) {
    const Constraints given = members[i].known;
    if (habits) adopt(*habits, members[i]);
    hold_to_landmarks(placer, given, members[i]);
    locate_member(placer, members[i]);
  });
  if (habits) turn_face_down_members(placer, members);

  PlacedSeries result;
  if (habits) result.fit.tilt = habits->tilt;
  if (options.sharing == Sharing::kAngleAndOrder) {
    OrderOutcome order = impose_order(placer, members, options.spacing_um);
    result.fit.spacing_um = order.spacing_um;
    result.warnings = std::move(order.warnings);
  }
  if (views.cutting() == CuttingPlane::kSagittal) settle_sagittal_sides(views, members, result.fit);
  for (Member& member : members) move_part_to_named_side(views, member);
  if (habits) check_size(*habits, members, views, result.warnings);

  const bool misfits = misfit_as_a_set(placer, members);
  if (misfits) {
    result.warnings.push_back(
        fmt::format("these sections fit {} badly as a set. Is it the right atlas and species? "
                    "Other cuts need --plane, and crops need --partial",
                    views.atlas().name));
  }
  result.placements = conclude(placer, members, shares, misfits);
  return result;
}

}  // namespace jetmatch
