#include "jetmatch/series/sides.h"

#include <algorithm>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// Below this, a section's own bends hide which way it tilts.
constexpr double kVisibleTiltDeg = 1.2;
constexpr double kFaceDownGain = 0.003;
constexpr double kMostlyFaceUp = 0.65;
constexpr std::size_t kLeastToCompare = 3;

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

bool face_is_open(const Member& member) {
  const Constraints& known = member.known;
  return member.fit && known.mirrored && !member.face_is_given &&
         std::abs(known.tilt_ml_deg.value_or(0)) > kVisibleTiltDeg &&
         !(known.side && member.fit->extent != Hemisphere::kWhole);
}

void turn_over(const Placer& placer, Member& member) {
  Constraints known = member.known;
  known.mirrored = !*known.mirrored;
  Location turned = locate(placer.album, placer.views, *member.specimen, known);
  if (turned.fits.empty()) return;
  member.known = known;
  member.fit = turned.fits.front();
  member.location = std::move(turned);
  member.side_source = SideSource::kInferred;
  member.doubts.emplace_back(
      "seems to lie face down: its left-right tilt is opposite to the series', so it was mirrored");
}

}  // namespace

void turn_face_down_members(const Placer& placer, std::span<Member> members) {
  const AtlasViews& views = placer.views;
  std::vector<Member*> open;
  for (Member& member : members) {
    if (face_is_open(member)) open.push_back(&member);
  }
  if (open.size() < kLeastToCompare) return;
  std::vector<double> gains(open.size());
  placer.run.for_each("checking faces", open.size(), [&](std::size_t i) {
    const Member& member = *open[i];
    Fit twin = *member.fit;
    reflect(views, twin);
    const Refiner refiner(views, *member.specimen, twin);
    gains[i] = refiner.refined(twin, member.known, 2).score -
               refiner.aligned(*member.fit, member.known).score;
  });
  // The tilt shows only if the other face is clearly worse for most sections.
  const double usual_loss = -median_of(gains);
  if (quantile_of(gains, kMostlyFaceUp) > 0) return;
  const double scatter = 1.5 * (quantile_of(gains, 0.75) + usual_loss);
  const double enough =
      std::max(kFaceDownGain, std::min(2.5 * scatter, 2 * usual_loss) - usual_loss);
  placer.run.for_each("checking faces", open.size(), [&](std::size_t i) {
    if (gains[i] > enough) turn_over(placer, *open[i]);
  });
}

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
  const auto from_midline = [&](const Member& member) {
    return member.fit ? views.depth_of(member.fit->plane) - views.atlas().midline_um : 0;
  };
  const auto is_free = [](const Member& member) { return !member.known.depths; };
  if (series.tilt && std::ranges::all_of(members, is_free)) {
    const double clear_um = 5 * views.unit_um();
    const auto left =
        std::ranges::count_if(members, [&](auto& m) { return from_midline(m) < -clear_um; });
    const auto right =
        std::ranges::count_if(members, [&](auto& m) { return from_midline(m) > clear_um; });
    const bool crosses = series.spacing_um && 4 * std::min(left, right) > std::max(left, right);
    if (crosses ? *series.spacing_um < 0 : right > left) {
      for (Member& member : members) reflect(views, member);
      series.tilt = {-series.tilt->ml_deg, -series.tilt->dv_deg};
      if (series.spacing_um) series.spacing_um = -*series.spacing_um;
    }
  }
  // With no order, only a clear tilt tells one hemisphere from the other.
  const bool sides_are_told =
      series.spacing_um ||
      (series.tilt && std::hypot(series.tilt->ml_deg, series.tilt->dv_deg) > 2 * kVisibleTiltDeg);
  if (sides_are_told) return;
  for (Member& member : members) {
    if (is_free(member) && from_midline(member) > 0) reflect(views, member);
  }
}

}  // namespace jetmatch
