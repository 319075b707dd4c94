#include "jetmatch/series/mark.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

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
// One side's evidence, from 0 to 1, must exceed the other's by this much in the usual section, or
// there is no mark. Each section needs that too, and this share of the usual.
constexpr double kLeastLead = 0.19;
constexpr double kShareOfUsual = 0.55;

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

// A section's likeliest mark, and how much more evidence it has than any on the other side.
struct Sighting {
  MicronPoint centre;
  double lead = 0;
};

Sighting sighting_of(const Witness& own, std::span<const Witness> all, const AtlasViews& views) {
  std::array<Sighting, 2> sides;
  for (const Gap& gap : own.gaps) {
    Sighting& side = sides[gap.centre.ml < views.atlas().midline_um ? 0 : 1];
    const double evidence = weight_of(gap) * support_of(gap, own, all, views);
    if (evidence > side.lead) side = {gap.centre, evidence};
  }
  return {std::ranges::max(sides, {}, &Sighting::lead).centre,
          std::abs(sides[0].lead - sides[1].lead)};
}

}  // namespace

bool mark_is_on(Hemisphere side, const Member& member, const AtlasViews& views) {
  return !member.mark || !member.fit ||
         (member.fit->plane(*member.mark).ml > views.atlas().midline_um) ==
             (side == Hemisphere::kRight);
}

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
  std::vector<Sighting> sightings(members.size());
  placer.run.for_each(members.size(), [&](std::size_t i) {
    sightings[i] = sighting_of(witnesses[i], witnesses, views);
  });
  const double usual = median_of(measured(sightings, std::mem_fn(&Sighting::lead)));
  for (std::size_t i = 0; i < members.size(); ++i) {
    Member& member = members[i];
    if (!member.fit || member.face_is_given) continue;
    if (usual < kLeastLead || sightings[i].lead < std::max(kLeastLead, kShareOfUsual * usual)) {
      member.doubts.emplace_back("its mark was not seen, so left and right may be swapped");
      continue;
    }
    member.mark = member.fit->plane.project(sightings[i].centre);
    member.known.mirrored = !mark_is_on(side, member, views);
    member.face_is_given = true;
    member.side_source = SideSource::kMarked;
  }
}

void keep_mark_on(Hemisphere side, const Placer& placer, Member& member) {
  if (mark_is_on(side, member, placer.views)) return;
  member.known.mirrored = !member.known.mirrored.value_or(false);
  member.locate(placer);
}

}  // namespace jetmatch
