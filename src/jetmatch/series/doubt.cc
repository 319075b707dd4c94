#include "jetmatch/series/doubt.h"

#include <fmt/core.h>

#include "jetmatch/base/statistics.h"
#include "jetmatch/placement/coherence.h"

namespace jetmatch {
namespace {

// A fit's strength is its score plus its margin. Faces, drawings and other organs stay under this,
// and nine in ten brain sections are over it.
constexpr double kLeastStrength = 0.79;
// With no outline to agree on, every score is lower.
constexpr double kPartAllowance = 0.045;
// A place in the series' order is worth this much margin.
constexpr double kOrderMargin = 0.075;
// A set's median strength plus a quarter of its median coherence. The right atlas gives more.
constexpr double kLeastSetStrength = 0.855;
// Paintings are less like any stain than a template is.
constexpr double kPaintingAllowance = 0.03;
// The error of a depth in units of its scatter: in order, with a shared angle, and alone.
constexpr double kOrderedError = 0.5;
constexpr double kSharedAngleError = 1.3;
constexpr double kLoneError = 1.8;

double distance_um(double a_um, double b_um, const AtlasViews& views) {
  if (views.cutting() != CuttingPlane::kSagittal) return std::abs(a_um - b_um);
  // The same level in the other hemisphere is a question of side, not of depth.
  const double midline = views.atlas().midline_um;
  return std::abs(std::abs(a_um - midline) - std::abs(b_um - midline));
}

double strength_of(const Member& member, double margin) {
  // A margin can make up for a faint stain, but not for any picture.
  constexpr double kMostMargin = 0.1;
  return member.fit->score + std::min(margin, kMostMargin) +
         (member.specimen->is_part() ? kPartAllowance : 0);
}

// Calibrated on people's depths and on simulated cuts, so that two of it hold the truth 19 times in
// 20. What a series averages out is only part of the error: no brain has quite the atlas's shape.
double depth_sd_um(const Member& member, const Rival& rival, const AtlasViews& views) {
  const double scatter = scatter_um(member.location.fits.front(), views);
  if (member.in_order) return std::hypot(member.in_order->sd, kOrderedError * scatter);
  const double own = (member.known.tilt_dv_deg ? kSharedAngleError : kLoneError) * scatter;
  constexpr double kMarginPerNat = 0.002;
  const double rival_chance = 1 / (1 + std::exp(std::max(0.0, rival.margin) / kMarginPerNat));
  const double apart_um = distance_um(rival.depth_um, views.depth_of(member.fit->plane), views);
  return std::hypot(own, std::sqrt(rival_chance) * apart_um);
}

// Reasons that lie in the section's shape and size, whatever its score.
void add_physical_doubts(const Member& member, const AtlasViews& views,
                         std::vector<std::string>& reasons) {
  const Stance stance = stance_of(*member.fit, views);
  constexpr double kMostDistortion = 0.34;
  if (stance.distortion > kMostDistortion && !member.in_order) {
    reasons.push_back(fmt::format("fits only when stretched by {:.0f}% in one direction",
                                  100 * std::expm1(stance.distortion)));
  }
  // A third of what the faintest real sections have.
  constexpr double kLeastContrast = 0.01;
  if (member.specimen->inner_contrast() < kLeastContrast) {
    reasons.emplace_back("nothing to see inside its outline");
  }
  constexpr int kLeastPixels = 1000;
  constexpr double kLeastDeviationUnits = 5;
  const double deviation_um =
      std::exp(stance.log_scale) * member.specimen->spreads().front().size();
  if (member.specimen->pixels() < kLeastPixels ||
      deviation_um < kLeastDeviationUnits * views.unit_um()) {
    reasons.emplace_back("very little tissue");
  }
}

}  // namespace

Rival rival_of(const Fit& fit, const Location& location, const AtlasViews& views) {
  const double depth_um = views.depth_of(fit.plane);
  const auto is_rival = [&](double other_um) {
    return distance_um(other_um, depth_um, views) > kRivalUnits * views.unit_um();
  };
  for (const RefinedFit& other : location.fits) {
    const double other_um = views.depth_of(other.plane);
    if (is_rival(other_um)) return {other_um, fit.score - other.score};
  }
  // No rival was worth refining, so the survey has to say.
  const DepthGrid grid = depth_grid(views);
  double near = -1;
  double far = -1;
  double far_um = depth_um;
  for (int i = 0; i < grid.count; ++i) {
    const double score = location.profile[i];
    if (!is_rival(grid.at(i))) {
      near = std::max(near, score);
    } else if (score > far) {
      far = score;
      far_um = grid.at(i);
    }
  }
  // Where the user has ruled out every other depth, nothing speaks for the fit but its score.
  return {far_um, far > -1 ? near - far : 3 * kClearMargin};
}

double scatter_um(const RefinedFit& fit, const AtlasViews& views) {
  // The width of the peak at a depth that is a fixed share of what does not match.
  const double sharpness = fit.landscape.curvature(0, 0) + 1e-4;
  const double units = 0.15 * std::sqrt(std::max(0.0, 1 - fit.similarity) / sharpness);
  return views.unit_um() * std::clamp(units, 0.3, 3.0);
}

bool is_convincing(const Member& member, const AtlasViews& views) {
  const double margin = rival_of(*member.fit, member.location, views).margin;
  return margin > kClearMargin && strength_of(member, margin) > kLeastStrength;
}

bool misfit_as_a_set(const Placer& placer, std::span<const Member> members) {
  constexpr std::size_t kLeastForASet = 5;
  constexpr std::size_t kSample = 15;
  std::vector<const Member*> placed;
  for (const Member& member : members) {
    if (member.fit) placed.push_back(&member);
  }
  if (placed.size() < kLeastForASet) return false;
  const double strength = median_of(measured(placed, [&](const Member* member) {
    const RefinedFit& best = member->location.fits.front();
    return strength_of(*member, rival_of(best, member->location, placer.views).margin);
  }));
  const double needed = kLeastSetStrength - (placer.views.atlas().painted ? kPaintingAllowance : 0);
  if (strength > needed) return false;
  std::vector<double> coherences(std::min(kSample, placed.size()));
  placer.run.for_each("checking the atlas", coherences.size(), [&](std::size_t i) {
    const Member& member = *placed[(2 * i + 1) * placed.size() / (2 * coherences.size())];
    coherences[i] = coherence_of(*member.specimen, *member.fit, placer.views);
  });
  return strength + median_of(coherences) / 4 < needed;
}

Doubt weigh(const Member& member, std::span<const NodeVote> votes, bool set_misfits,
            const AtlasViews& views) {
  const Rival rival = rival_of(*member.fit, member.location, views);
  Doubt doubt{depth_sd_um(member, rival, views)};
  const bool supported = member.in_order || member.depth_is_given();
  if (member.depth_is_given()) doubt.depth_sd_um = views.unit_um() / 2;

  const double strength =
      strength_of(member, supported ? std::max(rival.margin, kOrderMargin) : rival.margin);
  constexpr double kUnmistakable = 0.88;
  if (set_misfits && strength_of(member, rival.margin) < kUnmistakable) {
    doubt.reasons.emplace_back("the sections as a set fit this atlas badly");
  } else if (strength < kLeastStrength) {
    doubt.reasons.emplace_back("a weak match: damaged, faint, or not a section of this brain");
  }
  if (!supported && rival.margin < kClearMargin) {
    doubt.reasons.push_back(fmt::format("fits nearly as well at {:.0f} µm", rival.depth_um));
  }
  constexpr double kAgreeingUnits = 2.5;
  constexpr double kLeastAgreeing = 0.25;
  const auto agreeing = std::ranges::count_if(votes, [&](const NodeVote& vote) {
    return std::abs(vote.offset_um) < kAgreeingUnits * views.unit_um();
  });
  if (static_cast<double>(agreeing) <= kLeastAgreeing * static_cast<double>(votes.size()) &&
      !member.depth_is_given()) {
    doubt.reasons.emplace_back("its parts disagree about the depth");
  }
  add_physical_doubts(member, views, doubt.reasons);
  return doubt;
}

}  // namespace jetmatch
