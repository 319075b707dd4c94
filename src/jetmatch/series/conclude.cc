#include "jetmatch/series/conclude.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include "jetmatch/placement/fit_warp.h"
#include "jetmatch/series/doubt.h"
#include "jetmatch/series/landmarks.h"
#include "jetmatch/series/mending.h"
#include "jetmatch/series/sides.h"

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Sound sections leave less of their tissue unmatched than this.
constexpr double kMostUnmatched = 0.25;
// Some atlases predict little of a stain in any section. In a set of this many or more, a section
// may leave the usual share and this many of its deviations, up to a limit.
constexpr std::size_t kLeastForASet = 5;
constexpr double kUsualDeviations = 2.5;
constexpr double kNeverMatched = 0.7;
// Pieces of less than this share that only fit by colliding with the rest are scraps, and stay put.
constexpr double kStrayShare = 0.1;
// A landmark that is missed by more contradicts the others, or a correction.
constexpr double kMostLandmarkMissUnits = 3;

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

bool pieces_collide(const Mapping& mapping) { return mapping.pieces[0].mesh.folded_cells() > 0; }

WarpTask warp_task(const Member& member) {
  return {*member.as_mounted, member.pieces(), *member.fit, member.landmarks};
}

// The warp's own error, with that of the plane's depth. It is rounded as it will be stored.
ErrorMap with_depth_error(ErrorMap error, double depth_sd_um) {
  for (float& um : error.um) um = static_cast<float>(std::round(std::hypot(um, depth_sd_um)));
  return error;
}

Placement placement_of(const Member& member, std::span<const Member> series, Warp warp,
                       const AtlasViews& views) {
  const RefinedFit& fit = *member.fit;
  const Hemisphere hemisphere = hemisphere_of(member, views);
  const bool side_is_named = member.known.side == hemisphere;
  Placement placement{.status = Status::kOk,
                      .plane = fit.plane,
                      .hemisphere = hemisphere,
                      .side_source = side_is_named ? SideSource::kUser : member.side_source,
                      .score = fit.similarity,
                      .candidates = candidates_of(member, views),
                      .profile = profile_of(member, views),
                      .votes = Refiner(views, *member.specimen, fit).votes(fit)};
  for (NodeVote& vote : placement.votes) {
    const PixelPoint mended{vote.x, vote.y};
    const PixelPoint mounted = member.pieces().inverse(mended).value_or(mended);
    vote = {static_cast<float>(mounted.x), static_cast<float>(mounted.y), vote.offset_um};
  }
  placement = resized(std::move(placement), member.specimen->full_size(), member.box);
  placement.depth_sd_um = member.depth_is_held() ? views.unit_um() / 2 : member.verdict.sd_um;
  placement.mapping = std::move(warp.mapping);
  placement.tissue = std::move(warp.tissue);
  placement.tissue_is_exact = true;
  placement.error = with_depth_error(std::move(warp.error), placement.depth_sd_um);
  placement.unmatched = std::move(warp.unmatched);

  for (const std::string& reason : doubts_of(member, series, views)) placement.doubt(reason);
  if (pieces_collide(placement.mapping)) placement.doubt("its pieces overlap in the atlas");
  if (const double miss_um = worst_miss_um(member, placement);
      miss_um > kMostLandmarkMissUnits * views.unit_um()) {
    placement.doubt(fmt::format("it misses a landmark by {:.0f} µm", miss_um));
  }
  return placement;
}

// `shares` are those that each placement leaves unmatched.
void doubt_unmatched(std::span<Placement> placements, const std::vector<double>& shares) {
  const double usual = median_of(shares) + kUsualDeviations * robust_sd_of(shares);
  const double most =
      std::clamp(shares.size() >= kLeastForASet ? usual : 0, kMostUnmatched, kNeverMatched);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] <= most) continue;
    placements[i].doubt(fmt::format("the warp leaves {:.0f}% of it unmatched", 100 * shares[i]));
  }
}

}  // namespace

std::vector<Placement> conclude(const Placer& placer, std::span<Member> members, bool share_stain) {
  Warper warper(placer.views);
  std::vector<RoughWarp> rough(members.size());
  placer.run.for_each("learning the stain", members.size(), [&](std::size_t i) {
    mend_in_place(placer, members[i]);
    if (members[i].fit) rough[i] = warper.rough(warp_task(members[i]));
  });
  Tints tints;
  for (const RoughWarp& warp : rough) tints += warp.tints;
  std::vector<Placement> placements(
      members.size(), {.note = "the atlas has no tissue within the depths that were allowed"});
  std::vector<double> unmatched(members.size());
  placer.run.for_each("warping", members.size(), [&](std::size_t i) {
    Member& member = members[i];
    if (!member.fit) return;
    const RoughWarp start = std::move(rough[i]);
    const Tints& stain = share_stain ? tints : start.tints;
    Warp warp = warper.fine(warp_task(member), start, stain, member.box);
    if (pieces_collide(warp.mapping) && member.mended && member.mended->moved_share < kStrayShare) {
      member.specimen = member.as_mounted;
      member.mended.reset();
      warp = warper.fine(warp_task(member), warper.rough(warp_task(member)), stain, member.box);
    }
    unmatched[i] = warp.unmatched_share;
    placements[i] = placement_of(member, members, std::move(warp), placer.views);
  });
  doubt_unmatched(placements, unmatched);
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i].stated.accept == true) placements[i].accept();
  }
  return placements;
}

}  // namespace jetmatch
