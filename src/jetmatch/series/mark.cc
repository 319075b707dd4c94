#include "jetmatch/series/mark.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/base/statistics.h"
#include "jetmatch/placement/gaps.h"

namespace jetmatch {
namespace {

// Tears come and go, while a mark keeps its place from section to section. It moves by this many
// units, and by this share of the distance between the two, since it follows the brain's surface.
constexpr double kWanderUnits = 3;
constexpr double kWanderSlope = 0.2;
// Sections vouch for each other less from this distance on, and only so many are asked.
constexpr double kReachUnits = 20;
constexpr std::size_t kMostWitnesses = 60;
// A gap of this many square units is as likely to be a vessel as a mark.
constexpr double kDoubtfulArea = 2;
// The evidence for a mark, from 0 to 1, and how many times that on the other side it must be.
constexpr double kLeastEvidence = 0.2;
constexpr double kTimesOtherSide = 2;

struct Witness {
  double depth_um = 0;
  std::vector<Gap> gaps;
};

double weight_of(const Gap& gap) { return gap.area / (gap.area + kDoubtfulArea); }

// How well the other sections bear a gap out, from 0 to 1.
double support_of(const Gap& gap, const Witness& own, std::span<const Witness> all,
                  const AtlasViews& views) {
  const MicronPoint down = view_of(views.cutting()).down;
  const auto place = [&](const Gap& g) {
    return 1 / views.unit_um() *
           PixelPoint{std::abs(g.centre.ml - views.atlas().midline_um), dot(g.centre, down)};
  };
  // With no others, it stands by itself.
  double support = 1e-3;
  double asked = 1e-3;
  const std::size_t count = std::min(kMostWitnesses, all.size());
  for (std::size_t i = 0; i < count; ++i) {
    const Witness& other = all[spread_index(i, count, all.size())];
    if (&other == &own) continue;
    const double apart = std::abs(other.depth_um - own.depth_um) / views.unit_um();
    const double wander = kWanderUnits + kWanderSlope * apart;
    double best = 0;
    for (const Gap& echo : other.gaps) {
      const double miss = length(place(echo) - place(gap)) / wander;
      best = std::max(best, weight_of(echo) * std::exp(-miss * miss / 2));
    }
    const double nearness = cauchy_weight(apart * apart, kReachUnits * kReachUnits);
    support += nearness * best;
    asked += nearness;
  }
  return support / asked;
}

// Where the section's mark lies as it is now placed, if it shows.
std::optional<Hemisphere> marked_side(const Witness& own, std::span<const Witness> all,
                                      const AtlasViews& views) {
  double left = 0;
  double right = 0;
  for (const Gap& gap : own.gaps) {
    double& side = gap.centre.ml < views.atlas().midline_um ? left : right;
    side = std::max(side, weight_of(gap) * support_of(gap, own, all, views));
  }
  if (std::max(left, right) < std::max(kLeastEvidence, kTimesOtherSide * std::min(left, right)))
    return std::nullopt;
  return left > right ? Hemisphere::kLeft : Hemisphere::kRight;
}

}  // namespace

void set_faces_by_mark(const Placer& placer, std::span<Member> members, Hemisphere side) {
  const AtlasViews& views = placer.views;
  std::vector<Witness> witnesses(members.size());
  placer.run.for_each("finding the mark", members.size(), [&](std::size_t i) {
    Member& member = members[i];
    member.locate(placer);
    // Where only cells are stained, any gap between them would pass for one.
    if (!member.fit || member.as_mounted->closeup().sparse) return;
    witnesses[i] = {views.depth_of(member.fit->plane),
                    one_sided_gaps(*member.as_mounted, member.pieces(), *member.fit, views)};
  });
  placer.run.for_each(members.size(), [&](std::size_t i) {
    Member& member = members[i];
    if (!member.fit || member.face_is_given) return;
    const std::optional<Hemisphere> seen = marked_side(witnesses[i], witnesses, views);
    if (!seen) {
      member.doubts.emplace_back("its mark was not seen, so left and right may be swapped");
      return;
    }
    member.known.mirrored = pose_of(member.fit->plane, views.cutting()).mirrored != (*seen != side);
    member.face_is_given = true;
    member.side_source = SideSource::kMarked;
  });
}

}  // namespace jetmatch
