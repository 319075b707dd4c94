#include "jetmatch/series/sides.h"

#include <algorithm>

#include "jetmatch/series/corrections.h"

namespace jetmatch {
namespace {

// With no order, only a tilt of this much tells one hemisphere from the other.
constexpr double kTellingTiltDeg = 2.4;

void reflect(const AtlasViews& views, Fit& fit) {
  fit.plane = views.reflected(fit.plane);
  fit.extent = opposite(fit.extent);
}

void reflect(const AtlasViews& views, Member& member) {
  if (member.fit) reflect(views, *member.fit);
  for (Fit& fit : member.location.fits) reflect(views, fit);
  // The grid of depths is as symmetric as the brain.
  std::ranges::reverse(member.location.profile);
}

// For a sagittal section, whose depth and both tilts change with its side.
void move_to_other_side(const AtlasViews& views, Member& member) {
  reflect(views, member);
  for (auto* tilt : {&member.known.tilt_ml_deg, &member.known.tilt_dv_deg}) {
    if (*tilt) **tilt = -**tilt;
  }
  const auto across = [&](double& depth_um) { depth_um = 2 * views.atlas().midline_um - depth_um; };
  across(member.verdict.depth_um);
  across(member.verdict.rival_um);
  if (member.verdict.expected_um) across(*member.verdict.expected_um);
}

double from_midline(const Member& member, const AtlasViews& views) {
  return member.fit ? views.depth_of(member.fit->plane) - views.atlas().midline_um : 0;
}

// Positive if what a person has stated is of the side that the member lies on, and 0 if it says
// nothing. A depth says far more than a tilt.
double stated_agreement(const Member& member, const AtlasViews& views) {
  if (!member.fit) return 0;
  const Correction& stated = member.stated;
  const double midline_um = views.atlas().midline_um;
  double depth_um = stated.bregma_mm ? depth_at_bregma(*stated.bregma_mm, views) : midline_um;
  if (!member.landmarks.empty()) depth_um = member.landmarks[0].point.ml;
  const Tilt tilt = tilt_of(views.cut_of(member.fit->plane));
  return (stated.depth_um.value_or(depth_um) - midline_um) * from_midline(member, views) +
         stated.tilt_ml_deg.value_or(0) * tilt.ml_deg +
         stated.tilt_dv_deg.value_or(0) * tilt.dv_deg;
}

bool belongs_across(std::span<const Member> members, const SeriesFit& series,
                    const AtlasViews& views) {
  double agreement = 0;
  int left = 0;
  int right = 0;
  for (const Member& member : members) {
    agreement += stated_agreement(member, views);
    const double units = from_midline(member, views) / views.unit_um();
    if (std::abs(units) > kRivalUnits) ++(units < 0 ? left : right);
  }
  if (agreement != 0) return agreement < 0;
  const bool crosses = series.spacing_um && 4 * std::min(left, right) > std::max(left, right);
  return crosses ? *series.spacing_um < 0 : right > left;
}

}  // namespace

Hemisphere hemisphere_of(const Member& member, const AtlasViews& views) {
  const Fit& fit = *member.fit;
  const double midline_um = views.atlas().midline_um;
  if (views.cutting() == CuttingPlane::kSagittal) {
    return views.depth_of(fit.plane) > midline_um ? Hemisphere::kRight : Hemisphere::kLeft;
  }
  if (!member.specimen->is_part()) return fit.extent;
  const Spread& spread = member.specimen->spreads().front();
  const double offset_um = fit.plane(spread.centre).ml - midline_um;
  if (std::abs(offset_um) < spread.along({fit.plane.right.ml, fit.plane.down.ml})) {
    return Hemisphere::kWhole;
  }
  return offset_um > 0 ? Hemisphere::kRight : Hemisphere::kLeft;
}

void move_part_to_named_side(const AtlasViews& views, Member& member) {
  if (!member.fit || !member.known.side) return;
  if (hemisphere_of(member, views) != opposite(*member.known.side)) return;
  reflect(views, *member.fit);
  for (Fit& fit : member.location.fits) reflect(views, fit);
}

void settle_sagittal_sides(const AtlasViews& views, std::span<Member> members, SeriesFit& series) {
  const auto is_free = [](const Member& member) { return !member.known.depths; };
  if (series.tilt && std::ranges::all_of(members, is_free) &&
      belongs_across(members, series, views)) {
    for (Member& member : members) move_to_other_side(views, member);
    series.tilt = {-series.tilt->ml_deg, -series.tilt->dv_deg};
    if (series.spacing_um) series.spacing_um = -*series.spacing_um;
  }
  const Tilt tilt = series.tilt.value_or(Tilt());
  if (series.spacing_um || std::hypot(tilt.ml_deg, tilt.dv_deg) > kTellingTiltDeg) return;
  for (Member& member : members) {
    const double agreement = stated_agreement(member, views);
    if (is_free(member) && (agreement != 0 ? agreement < 0 : from_midline(member, views) > 0))
      move_to_other_side(views, member);
  }
}

}  // namespace jetmatch
