#include "jetmatch/series/order.h"

#include <fmt/core.h>

#include <limits>

#include "jetmatch/base/statistics.h"
#include "jetmatch/series/course.h"
#include "jetmatch/series/doubt.h"

namespace jetmatch {
namespace {

// The survey's score that makes a depth e times as likely.
constexpr double kScorePerNat = 0.012;
// The most that a section can hold against a depth: it may be out of order, or damaged.
constexpr float kDissentNats = 5;
// How much better a section must fit elsewhere to leave the order.
constexpr double kLeavingGain = 0.02;
// The numbers stand if this share of the sections can be placed in their order.
constexpr double kLeastInOrder = 0.6;
// A given spacing stands if the images show one within this ratio of it.
constexpr double kSpacingTolerance = 1.2;
constexpr double kSaysNothing = std::numeric_limits<double>::infinity();
constexpr const char* kContradiction =
    "the depths contradict the section numbers, so the sections share only their cutting angle";
// A section may sit this many steps of the grid from the course.
constexpr double kSeatReachSteps = 2.5;
// A section alone, and a pair, must be this many deviations out of place to count as displaced.
constexpr double kLoneDeviations = 3.5;
constexpr double kPairDeviations = 3;
// How much better a displaced section must fit nearby to stay there.
constexpr double kShiftingGain = 0.003;

Testimony testimony_of(const Member& member, const AtlasViews& views, const DepthGrid& grid) {
  Testimony testimony{1.0 * *member.number, member.location.profile};
  const float best = std::ranges::max(testimony.evidence);
  for (float& value : testimony.evidence) {
    value = std::max(-kDissentNats, static_cast<float>((value - best) / kScorePerNat));
  }
  // Refinement knows better than the survey.
  for (const RefinedFit& fit : member.location.fits) {
    float& value = testimony.evidence[grid.nearest(views.depth_of(fit.plane))];
    value = std::max(value, static_cast<float>((fit.score - member.fit->score) / kScorePerNat));
  }
  return testimony;
}

// The best fit that can be reached from `depth_um`, within `reach_um` of it.
std::optional<RefinedFit> fit_near(const Placer& placer, const Member& member, double depth_um,
                                   double reach_um) {
  for (const RefinedFit& fit : member.location.fits) {
    if (std::abs(placer.views.depth_of(fit.plane) - depth_um) <= reach_um) return fit;
  }
  Constraints known = member.known;
  const DepthRange range = known.depths.value_or(placer.views.depths());
  depth_um = std::clamp(depth_um, range.first_um, range.last_um);
  known.depths = {std::max(range.first_um, depth_um - reach_um),
                  std::min(range.last_um, depth_um + reach_um)};
  const Location near = locate(placer.album, placer.views, *member.specimen, known);
  return near.fits.empty() ? std::nullopt : std::optional(near.fits.front());
}

// A member's best fit where the course passes, and whether it would rather be somewhere else.
struct Seat {
  std::optional<RefinedFit> fit;
  bool leaves = false;
};

std::vector<Seat> seats_on(const Placer& placer, std::span<Member* const> members,
                           const Course& course) {
  const DepthGrid grid = depth_grid(placer.views);
  std::vector<Seat> seats(members.size());
  placer.run.for_each("fitting the order", members.size(), [&](std::size_t i) {
    const Member& member = *members[i];
    Seat& seat = seats[i];
    seat.fit =
        fit_near(placer, member, grid.at(course.depth_indices[i]), kSeatReachSteps * grid.step_um);
    seat.leaves = !seat.fit || member.fit->score - seat.fit->score > kLeavingGain;
  });
  return seats;
}

std::vector<Reading> readings_of(std::span<Member* const> members, std::span<const Seat> seats,
                                 const AtlasViews& views) {
  std::vector<Reading> readings;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const bool given = members[i]->depth_is_given();
    const RefinedFit& fit = seats[i].fit.value_or(*members[i]->fit);
    const double sd_um = given ? views.unit_um() / 100 : scatter_um(fit, views);
    readings.push_back({1.0 * *members[i]->number, views.depth_of(fit.plane),
                        seats[i].leaves ? kSaysNothing : sd_um, given});
  }
  return readings;
}

// Sections that lie nearer to a neighbour's place than to their own, by more than chance.
std::vector<bool> displaced_among(std::span<const Reading> readings, const SmoothedSeries& series) {
  const double direction = series.spacing < 0 ? -1 : 1;
  const auto ahead = [&](std::size_t i) {
    return direction * (readings[i].depth - series.expected[i].depth);
  };
  const auto sd = [&](std::size_t i) { return std::hypot(readings[i].sd, series.expected[i].sd); };
  const auto gap_after = [&](std::size_t i) {
    return std::abs(series.spacing) * (readings[i + 1].number - readings[i].number);
  };
  std::vector<bool> displaced(readings.size());
  for (std::size_t i = 0; i < readings.size(); ++i) {
    const std::size_t side = std::min(ahead(i) > 0 || i == 0 ? i : i - 1, readings.size() - 2);
    if (std::abs(ahead(i)) > std::max(0.7 * gap_after(side), kLoneDeviations * sd(i)))
      displaced[i] = true;
    if (i + 1 == readings.size()) break;
    // A swap shows twice, so it needs less from each of the two.
    const double crossing = ahead(i) - ahead(i + 1);
    if (crossing > std::max(1.2 * gap_after(i), kPairDeviations * std::hypot(sd(i), sd(i + 1))) &&
        std::min(ahead(i), -ahead(i + 1)) > 0.2 * gap_after(i)) {
      displaced[i] = displaced[i + 1] = true;
    }
  }
  return displaced;
}

// The number at which the series passes `depth_um`.
long number_at(double depth_um, std::span<const Reading> readings, const SmoothedSeries& series) {
  const auto nearest = std::ranges::min_element(
      series.expected, {}, [&](const Estimate& e) { return std::abs(e.depth - depth_um); });
  return std::lround(readings[nearest - series.expected.begin()].number +
                     (depth_um - nearest->depth) / series.spacing);
}

struct Guide {
  Course course;
  // The user's spacing is used as it stands.
  bool spacing_holds = false;
  bool spacing_contradicted = false;
};

Guide guide_for(std::span<Member* const> members, const AtlasViews& views,
                std::optional<double> spacing_um) {
  const DepthGrid grid = depth_grid(views);
  std::vector<Testimony> testimonies;
  for (const Member* member : members) testimonies.push_back(testimony_of(*member, views, grid));
  const Course own = find_course(testimonies, grid, std::nullopt);
  if (!spacing_um) return {own};
  const Course given = find_course(testimonies, grid, spacing_um);
  const double ratio = std::abs(own.spacing_um / given.spacing_um);
  if (own.line_evidence - given.line_evidence > 0.8 * kDissentNats) {
    return {own, false, std::max(ratio, 1 / ratio) > kSpacingTolerance};
  }
  // Brains shrink, so a series that is long enough to show its own spacing keeps that.
  constexpr double kShortSeriesUnits = 30;
  const double numbers = testimonies.back().number - testimonies.front().number;
  return {given, std::abs(given.spacing_um) * numbers < kShortSeriesUnits * views.unit_um()};
}

// The member's fit at exactly `depth_um`, or as near as the atlas goes.
std::optional<RefinedFit> fit_at(const Placer& placer, const Member& member, double depth_um,
                                 std::optional<RefinedFit> start) {
  const AtlasViews& views = placer.views;
  if (!start) start = fit_near(placer, member, depth_um, 1.5 * depth_grid(views).step_um);
  if (!start) return std::nullopt;
  Cut cut = views.cut_of(start->plane);
  cut.depth_um = depth_um;
  return Refiner(views, *member.specimen, *start)
      .aligned({views.moved_to(start->plane, cut), start->extent}, member.known);
}

// Moves a member to its place in the series, unless it is an outlier that fits better where it is.
void settle(const Placer& placer, Member& member, const Estimate& place,
            const std::optional<RefinedFit>& seat, long fitting_number) {
  const AtlasViews& views = placer.views;
  const std::optional<RefinedFit> seated = fit_at(placer, member, place.depth, seat);
  const double gain = seated ? member.fit->score - seated->score : 1;
  const bool far =
      std::abs(views.depth_of(member.fit->plane) - place.depth) > kRivalUnits * views.unit_um();
  const bool stays_away =
      far ? gain > kLeavingGain && is_convincing(member, views) : gain > kShiftingGain;
  if (!seated || (!seat && stays_away)) {
    member.doubts.push_back(
        fitting_number == *member.number
            ? "lies off the series' spacing"
            : fmt::format("out of order: it fits as number {}", fitting_number));
    return;
  }
  if (std::abs(views.depth_of(seated->plane) - place.depth) > views.unit_um()) {
    member.doubts.emplace_back("its number puts it beyond the depths that were searched");
  } else if (gain > kLeavingGain) {
    member.doubts.emplace_back("placed by its number, though it fits poorly there");
  }
  member.fit = seated;
  member.in_order = place;
}

}  // namespace

OrderOutcome impose_order(const Placer& placer, std::span<Member> members,
                          std::optional<double> spacing_um) {
  std::vector<Member*> numbered;
  for (Member& member : members) {
    if (member.fit && member.number) numbered.push_back(&member);
  }
  std::ranges::stable_sort(numbered, {}, &Member::number);
  // Without a spacing, two sections are in order wherever they lie.
  const std::ptrdiff_t fewest = spacing_um ? 2 : 3;
  if (std::ssize(numbered) < fewest || numbered.front()->number == numbered.back()->number)
    return {};

  const auto [course, spacing_holds, contradicted] = guide_for(numbered, placer.views, spacing_um);
  const std::vector<Seat> seats = seats_on(placer, numbered, course);
  const auto staying = std::ranges::count(seats, false, &Seat::leaves);
  if (staying < fewest ||
      static_cast<double>(staying) < kLeastInOrder * static_cast<double>(seats.size())) {
    return {.warnings = {kContradiction}};
  }

  std::vector<Reading> readings = readings_of(numbered, seats, placer.views);
  const std::vector<bool> displaced =
      displaced_among(readings, smooth_series(readings, course.spacing_um, spacing_holds));
  // Those that stay and are not displaced have to carry the rest.
  std::ptrdiff_t steady = 0;
  for (std::size_t i = 0; i < seats.size(); ++i) steady += seats[i].leaves || displaced[i] ? 0 : 1;
  if (steady < fewest || 2 * steady < std::ssize(seats)) return {.warnings = {kContradiction}};
  for (std::size_t i = 0; i < seats.size(); ++i) {
    if (displaced[i] && !readings[i].trusted) readings[i].sd = kSaysNothing;
  }
  const SmoothedSeries series = smooth_series(readings, course.spacing_um, spacing_holds);
  placer.run.for_each("fitting the order", numbered.size(), [&](std::size_t i) {
    Member& member = *numbered[i];
    if (member.depth_is_given()) return;
    settle(placer, member, series.joined[i],
           readings[i].sd == kSaysNothing ? std::nullopt : seats[i].fit,
           number_at(placer.views.depth_of(member.fit->plane), readings, series));
  });

  OrderOutcome outcome{series.spacing};
  if (contradicted) {
    outcome.warnings.push_back(
        fmt::format("--spacing is {:g} µm, but the images show {:.4g} µm for each unit of section "
                    "number, which was used instead",
                    *spacing_um, std::abs(series.spacing)));
  }
  return outcome;
}

}  // namespace jetmatch
