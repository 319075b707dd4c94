#include "jetmatch/series/series.h"

#include <fmt/format.h>

#include <algorithm>

#include "jetmatch/placement/fit_warp.h"
#include "jetmatch/series/doubt.h"
#include "jetmatch/series/habits.h"
#include "jetmatch/series/order.h"
#include "jetmatch/series/sides.h"

namespace jetmatch {
namespace {

// Tissue shrinks and files misstate their pixel size, so that only settles a close call.
Belief belief_in(double pixel_size_um) { return {std::log(pixel_size_um), 0.12, 0.03}; }

void locate_member(const Placer& placer, Member& member) {
  member.location = locate(placer.album, placer.views, *member.specimen, member.known);
  if (!member.location.fits.empty()) member.fit = member.location.fits.front();
}

std::vector<Candidate> candidates_of(const Member& member, const AtlasViews& views) {
  std::vector<double> taken{views.depth_of(member.fit->plane)};
  std::vector<Candidate> candidates;
  for (const RefinedFit& fit : member.location.fits) {
    const double depth_um = views.depth_of(fit.plane);
    const auto is_same = [&](double um) { return std::abs(um - depth_um) < 2 * views.unit_um(); };
    if (std::ranges::any_of(taken, is_same)) continue;
    taken.push_back(depth_um);
    candidates.push_back({depth_um, fit.similarity, fit.plane});
  }
  return candidates;
}

DepthProfile profile_of(const Member& member, const AtlasViews& views) {
  const std::vector<float>& scores = member.location.profile;
  const auto searched = [](float score) { return score > -1; };
  const auto first = std::ranges::find_if(scores, searched);
  const auto end = std::find_if(scores.rbegin(), scores.rend(), searched).base();
  const DepthGrid grid = depth_grid(views);
  DepthProfile profile{
      grid.at(static_cast<int>(first - scores.begin())), grid.step_um, {first, end}};
  for (float& score : profile.scores) score = std::max(score, 0.0F);
  return profile;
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

Placement conclude(const Member& member, const AtlasViews& views, bool set_misfits, Run& run) {
  if (!member.fit) return {.note = "the atlas has no tissue within the depths that were allowed"};
  const RefinedFit& fit = *member.fit;
  const Hemisphere hemisphere = hemisphere_of(member, views);
  const bool side_is_named = member.known.side == hemisphere;
  Placement placement{.plane = fit.plane,
                      .mapping = fit_warp(views, *member.specimen, fit, run),
                      .hemisphere = hemisphere,
                      .side_source = side_is_named ? SideSource::kUser : member.side_source,
                      .score = fit.similarity,
                      .candidates = candidates_of(member, views),
                      .profile = profile_of(member, views),
                      .votes = Refiner(views, *member.specimen, fit).votes(fit),
                      .tissue = member.specimen->outlines()};
  const Doubt doubt = weigh(member, placement.votes, set_misfits, views);
  std::vector<std::string> reasons = member.doubts;
  reasons.insert(reasons.end(), doubt.reasons.begin(), doubt.reasons.end());
  placement.status = reasons.empty() ? Status::kOk : Status::kCheck;
  placement.note = fmt::format("{}", fmt::join(reasons, "; "));
  placement.depth_sd_um = doubt.depth_sd_um;
  return placement;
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
  const bool shares = options.sharing != Sharing::kNothing && members.size() > 1;
  const std::optional<Habits> habits = shares ? learn_habits(placer, members) : std::nullopt;

  placer.run.for_each("placing", members.size(), [&](std::size_t i) {
    if (habits) adopt(*habits, members[i]);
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
  result.placements.resize(members.size());
  placer.run.for_each("warping", members.size(), [&](std::size_t i) {
    result.placements[i] = conclude(members[i], views, misfits, placer.run);
  });
  return result;
}

}  // namespace jetmatch
