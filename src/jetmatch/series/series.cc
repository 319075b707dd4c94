#include "jetmatch/series/series.h"

#include <fmt/format.h>

#include <algorithm>

#include "jetmatch/series/conclude.h"
#include "jetmatch/series/corrections.h"
#include "jetmatch/series/doubt.h"
#include "jetmatch/series/faces.h"
#include "jetmatch/series/habits.h"
#include "jetmatch/series/mark.h"
#include "jetmatch/series/mending.h"
#include "jetmatch/series/seating.h"
#include "jetmatch/series/sides.h"
#include "jetmatch/series/soundness.h"

namespace jetmatch {
namespace {

// A given spacing stands if the images show one within this ratio of it.
constexpr double kSpacingTolerance = 1.2;

// Tissue shrinks and files misstate their pixel size, so that only settles a close call.
Belief belief_in(double pixel_size_um) { return {std::log(pixel_size_um), 0.12, 0.03}; }

// What there is to say of a series as a whole.
class Remarks {
 public:
  Remarks(std::span<Member> members, std::vector<std::string>& warnings)
      : members_(members), warnings_(warnings) {}

  void warn(std::string warning) { warnings_.push_back(std::move(warning)); }
  // Every member is then to be checked.
  void doubt(const std::string& reason, const std::string& advice) {
    for (Member& member : members_) member.doubts.push_back(reason);
    warn(reason + ". " + advice);
  }

 private:
  std::span<Member> members_;
  std::vector<std::string>& warnings_;
};

void remark_on_order(const Seating& seating, std::optional<double> given_um, Remarks& remarks) {
  if (seating.contradicts_numbers) {
    remarks.warn(
        "the depths contradict the section numbers, so the sections share only their cutting "
        "angle");
  } else if (seating.spacing_um && given_um &&
             std::abs(std::log(std::abs(*seating.spacing_um / *given_um))) >
                 std::log(kSpacingTolerance)) {
    remarks.warn(
        fmt::format("--spacing is {:g} µm, but the images show {:.4g} µm for each unit of section "
                    "number, which was used instead",
                    *given_um, std::abs(*seating.spacing_um)));
  }
}

void remark_on_brains(std::span<Member> members, const Habits& habits, const Seating& seating,
                      const AtlasViews& views, Remarks& remarks) {
  const char* advice = "Give each brain a folder of its own, or place them with --independent";
  const Runs runs = runs_of(members, seating.spacing_um.value_or(0), views);
  if (pass_twice(runs))
    return remarks.doubt("the series goes through the same depths twice, as two brains would",
                         advice);
  doubt_short_runs(runs);
  if (habits.other_tilt && seating.spacing_um && angle_changes_once(members)) {
    remarks.warn("the cutting angle changes along the series, so each part has its own");
  } else if (habits.other_tilt) {
    remarks.doubt("the sections were cut at two angles, as two brains would be", advice);
  }
}

void remark_on_atlas(const Placer& placer, std::span<const Member> members, Remarks& remarks) {
  const std::string& atlas = placer.views.atlas().name;
  // A wrong pixel size would also spoil every area.
  const std::optional<double> size = size_against_atlas(members);
  if (is_odd_size(size)) {
    remarks.warn(fmt::format(
        "by their pixel size, these sections are {:.2g} times as wide as {}. Check the atlas, or "
        "give the right --pixel-size",
        *size, atlas));
  }
  if (leads_of(members).sound_share < 0.5) {
    remarks.doubt(fmt::format("most of the pictures fit {} no better than by chance", atlas),
                  "Is it the right atlas? Crops and fragments need --partial");
  } else if (seem_another_species(placer, members)) {
    remarks.doubt(fmt::format("the fine structure is unlike that of {}", atlas),
                  size ? "Is it the right atlas and species?"
                       : "Is it the right atlas and species? If so, --pixel-size can show it");
  }
}

}  // namespace

PlacedSeries place_series(const Placer& given, std::vector<Member> members,
                          const SeriesOptions& options) {
  const auto is_sparse = [](const Member& member) { return member.as_mounted->closeup().sparse; };
  const bool sparse = 2 * std::ranges::count_if(members, is_sparse) > std::ssize(members);
  const Placer placer{sparse ? given.views.without_rim() : given.views, given.album, given.run};
  const AtlasViews& views = placer.views;
  for (Member& member : members) {
    if (member.pixel_size_um && !member.known.log_scale) {
      member.known.log_scale = belief_in(*member.pixel_size_um);
    }
  }
  placer.run.for_each("mending", members.size(), [&](std::size_t i) { mend(placer, members[i]); });
  if (options.marked_side) set_faces_by_mark(placer, members, *options.marked_side);
  const bool shares = options.sharing != Sharing::kNothing && members.size() > 1;
  const std::optional<Habits> habits = shares ? learn_habits(placer, members) : std::nullopt;
  placer.run.for_each("placing", members.size(), [&](std::size_t i) {
    if (habits) {
      locate_with(*habits, placer, members[i]);
    } else {
      members[i].locate(placer);
    }
    if (options.marked_side) keep_mark_on(*options.marked_side, placer, members[i]);
    members[i].lead = members[i].location.lead;
  });
  if (habits) infer_faces(placer, members);

  Seating seating;
  const auto seat_all = [&] {
    seating = seat(placer, members, options.sharing == Sharing::kAngleAndOrder, options.spacing_um);
  };
  seat_all();
  PlacedSeries result{
      .fit = {habits ? std::optional(habits->tilt) : std::nullopt, seating.spacing_um}};
  if (views.cutting() == CuttingPlane::kSagittal) settle_sagittal_sides(views, members, result.fit);
  seating.spacing_um = result.fit.spacing_um;
  for (Member& member : members) move_part_to_named_side(views, member);

  Remarks remarks(members, result.warnings);
  if (!options.atlas_suits) remark_on_atlas(placer, members, remarks);
  obey_corrections(placer, members, seat_all);
  for (Member& member : members) {
    move_part_to_named_side(views, member);
    if (options.marked_side && !mark_is_on(*options.marked_side, member, views))
      member.doubts.emplace_back("its mark lies on the other side");
  }
  result.fit.spacing_um = seating.spacing_um;
  if (habits && habits->other_tilt) result.fit.tilt.reset();
  remark_on_order(seating, options.spacing_um, remarks);
  if (habits) remark_on_brains(members, *habits, seating, views, remarks);
  result.placements = conclude(given, members, shares);
  return result;
}

}  // namespace jetmatch
