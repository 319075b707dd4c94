#include "jetmatch/series/doubt.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

// A person should look where the chance of a mistake is greater.
constexpr double kToleratedChance = 0.1;
// A smaller move is not worth a look.
constexpr double kNotableUnits = 1.5;

std::string out_of_order(const Member& member, std::span<const Member> series,
                         const AtlasViews& views) {
  const double depth_um = views.depth_of(member.fit->plane);
  const auto distance_um = [&](const Member& other) {
    return std::abs(other.verdict.expected_um.value_or(HUGE_VAL) - depth_um);
  };
  const Member& nearest = *std::ranges::min_element(series, {}, distance_um);
  if (nearest.number != member.number && distance_um(nearest) < kRivalUnits * views.unit_um())
    return fmt::format("out of order: it fits as number {}", *nearest.number);
  return fmt::format("out of order: its number puts it {:.0f} µm away", distance_um(member));
}

void add_doubts_of_depth(const Member& member, std::span<const Member> series,
                         const AtlasViews& views, std::vector<std::string>& reasons) {
  const Verdict& verdict = member.verdict;
  if (verdict.astray > 0.5) {
    reasons.push_back(out_of_order(member, series, views));
  } else if (const double own_um = views.depth_of(member.location.fits.front().plane);
             verdict.astray > kToleratedChance &&
             std::abs(own_um - verdict.depth_um) > kNotableUnits * views.unit_um()) {
    reasons.push_back(
        fmt::format("may be out of order: by itself it fits best at {:.0f} µm", own_um));
  } else if (verdict.expected_um &&
             (!views.depths().holds(*verdict.expected_um) ||
              std::abs(views.depth_of(member.fit->plane) - verdict.depth_um) > views.unit_um())) {
    reasons.emplace_back("its number puts it beyond the depths that were searched");
  }
  if (verdict.rival_chance > kToleratedChance)
    reasons.push_back(fmt::format("fits nearly as well at {:.0f} µm", verdict.rival_um));
}

// Reasons that lie in the section's shape and size, whatever its score.
void add_physical_doubts(const Member& member, const AtlasViews& views,
                         std::vector<std::string>& reasons) {
  const Stance stance = stance_of(*member.fit, views);
  constexpr double kMostDistortion = 0.34;
  if (stance.distortion > kMostDistortion * (member.verdict.expected_um ? 1.5 : 1)) {
    reasons.push_back(fmt::format("fits only when stretched by {:.0f}% in one direction",
                                  100 * std::expm1(stance.distortion)));
  }
  // A third of what the faintest real sections have.
  constexpr double kLeastContrast = 0.005;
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

std::vector<std::string> doubts_of(const Member& member, std::span<const Member> series,
                                   const AtlasViews& views) {
  std::vector<std::string> reasons = member.doubts;
  if (member.verdict.soundness < 1 - kToleratedChance) {
    reasons.emplace_back(member.verdict.expected_um && !member.depth_is_stated()
                             ? "placed by its number, though it fits poorly there"
                             : "a weak match: damaged, faint, or not a section of this brain");
  }
  if (!member.depth_is_stated()) add_doubts_of_depth(member, series, views, reasons);
  add_physical_doubts(member, views, reasons);
  return reasons;
}

Runs runs_of(std::span<Member> members, double spacing_um, const AtlasViews& views) {
  std::vector<Member*> course;
  for (Member& member : members) {
    if (member.verdict.expected_um && member.verdict.astray < 0.5) course.push_back(&member);
  }
  std::ranges::stable_sort(course, {}, &Member::number);
  Runs runs;
  for (Member* member : course) {
    const double step_um =
        runs.empty() ? 0 : member->verdict.depth_um - runs.back().back()->verdict.depth_um;
    if (runs.empty() || (spacing_um < 0 ? step_um : -step_um) > kRivalUnits * views.unit_um())
      runs.emplace_back();
    runs.back().push_back(member);
  }
  return runs;
}

bool pass_twice(const Runs& runs) {
  constexpr std::size_t kFewestRepeats = 3;
  std::vector<double> steps;
  for (const auto& run : runs) {
    for (std::size_t i = 1; i < run.size(); ++i)
      steps.push_back(std::abs(run[i]->verdict.depth_um - run[i - 1]->verdict.depth_um));
  }
  const double same_um = 0.55 * median_of(steps);
  std::set<double> earlier;
  std::size_t repeats = 0;
  for (const auto& run : runs) {
    for (const Member* member : run) {
      const auto next = earlier.lower_bound(member->verdict.depth_um - same_um);
      repeats += next != earlier.end() && *next < member->verdict.depth_um + same_um ? 1 : 0;
    }
    for (const Member* member : run) earlier.insert(member->verdict.depth_um);
  }
  return repeats >= kFewestRepeats && 5 * repeats >= earlier.size();
}

void doubt_short_runs(const Runs& runs) {
  std::size_t longest = 0;
  for (const auto& run : runs) longest = std::max(longest, run.size());
  for (const auto& run : runs) {
    for (Member* member : run) {
      if (3 * run.size() <= longest && !member->depth_is_stated())
        member->doubts.emplace_back("out of order, together with its neighbours");
    }
  }
}

}  // namespace jetmatch
