#include "jetmatch/series/place_brain.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>
#include "jetmatch/base/statistics.h"
#include "jetmatch/series/habits.h"
#include "jetmatch/series/members.h"
#include "jetmatch/series/series.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {
namespace {

// A section may lie this far beyond its neighbours, whose depths are no more exact.
constexpr double kOrderSlackUnits = 1.5;
// A sound fit leaves less than this many times as much unexplained as its nearest fellows do.
constexpr double kMostUnexplained = 1.7;
constexpr std::size_t kNearestFellows = 4;

SeriesOptions series_options(const PlaceOptions& options) {
  const Sharing sharing = options.independent ? Sharing::kNothing
                          : options.unordered ? Sharing::kAngle
                                              : Sharing::kAngleAndOrder;
  return {sharing, options.spacing_um, options.marked_side};
}

// Sections are placed in square pixels.
cv::Size square_box(const Section& section) {
  return {section.box.width, std::max(1, cvRound(section.square_size().height))};
}

Affine2 to_square_pixels(const Section& section) {
  return Affine2::scaling(1, 1.0 * square_box(section).height / section.box.height);
}

Member member_of(const Section& section, const Specimen& specimen, const PlaceOptions& options,
                 const AtlasViews& views) {
  Member member = member_for(section, specimen, options, views);
  member.box = section.box.size();
  for (const auto& [pixel, point] : section.landmarks)
    member.landmarks.push_back({to_square_pixels(section)(pixel), point});
  return member;
}

Placement without_tissue(const PlaceOptions& options) {
  return {
      .note =
          options.partial
              ? "the image is blank"
              : "no tissue found: the image is blank, or a crop with no outline (see --partial)"};
}

// A depth that a person has seen to be right tells the neighbours where they lie.
void hold_to(const Placement& kept, const AtlasViews& views, Member& member) {
  Correction& stated = member.stated;
  if (stated.accept != true && !stated.depth_um && !stated.bregma_mm) return;
  stated.depth_um =
      std::clamp(views.depth_of(kept.plane), views.depths().first_um, views.depths().last_um);
  stated.bregma_mm.reset();
}

void place_one_series(int series, const Specimens& specimens, const Placer& placer,
                      const std::map<std::size_t, Placement>& kept, Brain& brain) {
  std::vector<Member> members;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < brain.sections.size(); ++row) {
    const Section& section = brain.sections[row];
    const std::optional<Specimen>* specimen = specimens.find(section);
    if (section.series != series || specimen == nullptr) continue;
    if (*specimen) {
      members.push_back(member_of(section, **specimen, brain.options, placer.views));
      rows.push_back(row);
      if (kept.contains(row)) hold_to(kept.at(row), placer.views, members.back());
    } else {
      brain.placements[row] = without_tissue(brain.options);
      placer.run.warn(section.title() + ": " + brain.placements[row].note);
    }
  }
  PlacedSeries placed = place_series(placer, std::move(members), series_options(brain.options));
  for (std::size_t i = 0; i < rows.size(); ++i)
    brain.placements[rows[i]] = std::move(placed.placements[i]);
  brain.series[series] = placed.fit;
  for (std::string& warning : placed.warnings) {
    if (brain.series.size() > 1) {
      warning = fmt::format("the series of {}: {}", brain.sections[rows[0]].source.name, warning);
    }
    placer.run.warn(warning);
    brain.summary.push_back("Note: " + warning + (warning.ends_with('?') ? "" : "."));
  }
}

// The series' other sections that are ok.
std::vector<std::size_t> sound_fellows(const Brain& brain, std::size_t index) {
  std::vector<std::size_t> fellows;
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    const bool same_series = brain.sections[i].series == brain.sections[index].series;
    if (i != index && same_series && brain.placements[i].status == Status::kOk)
      fellows.push_back(i);
  }
  return fellows;
}

// A person's word is not weighed against chance, so a slip of the hand shows only here.
bool fits_far_worse(const Brain& brain, std::size_t index, std::vector<std::size_t> fellows) {
  const auto apart = [&](std::size_t i) { return std::max(i, index) - std::min(i, index); };
  std::ranges::stable_sort(fellows, {}, apart);
  std::erase_if(fellows, [&](std::size_t i) { return brain.placements[i].score <= 0; });
  fellows.resize(std::min(fellows.size(), kNearestFellows));
  const auto unexplained = [&](std::size_t i) { return 1 - brain.placements[i].score; };
  return !fellows.empty() &&
         unexplained(index) > kMostUnexplained * median_of(measured(fellows, unexplained));
}

Example example_of(const Section& section, const Placement& placement, const AtlasViews& views) {
  const Placement square = resized(placement, section.box.size(), square_box(section));
  // A sagittal section's side is its depth, and says nothing of its outline.
  const bool halves = views.cutting() != CuttingPlane::kSagittal;
  return {stance_of({square.plane, halves ? square.hemisphere : Hemisphere::kWhole}, views),
          section.pixel_size_um, std::sqrt(bounds_of(square.tissue).area() + 1.0)};
}

DepthRange between_neighbours(const Brain& brain, const Section& section,
                              std::span<const std::size_t> fellows, const AtlasViews& views) {
  const double spacing_um = *brain.series[section.series].spacing_um;
  const double slack_um = kOrderSlackUnits * views.unit_um();
  DepthRange range = views.depths();
  for (const std::size_t i : fellows) {
    const double ahead_um =
        (1.0 * brain.sections[i].nr.value_or(*section.nr) - *section.nr) * spacing_um;
    const double depth_um = views.depth_of(brain.placements[i].plane);
    if (ahead_um < 0) range.first_um = std::max(range.first_um, depth_um - slack_um);
    if (ahead_um > 0) range.last_um = std::min(range.last_um, depth_um + slack_um);
  }
  return range.first_um < range.last_um ? range : views.depths();
}

}  // namespace

const std::optional<Specimen>& Specimens::add(const Section& section, const Image& anatomy) {
  auto specimen = (partial_ ? Specimen::of_part : Specimen::of_section)(
      anatomy, square_box(section),
      {transformed(section.damage, to_square_pixels(section)), shelf_,
       transformed(section.restored, to_square_pixels(section))});
  const std::scoped_lock lock(mutex_);
  return by_key_.emplace(section.key, std::move(specimen)).first->second;
}

const std::optional<Specimen>& Specimens::add(const Section& section) {
  return add(section,
             in_square_pixels(section.anatomy.overview(kSpecimenSide), section.scan.pixel_aspect));
}

const std::optional<Specimen>* Specimens::find(const Section& section) const {
  const auto found = by_key_.find(section.key);
  return found == by_key_.end() ? nullptr : &found->second;
}

void place(Brain& brain, const Specimens& specimens, const Placer& placer,
           const std::map<std::size_t, Placement>& kept) {
  for (int series = 0; series < std::ssize(brain.series); ++series) {
    place_one_series(series, specimens, placer, kept, brain);
  }
  for (const auto& [row, placement] : kept) {
    brain.placements[row] = placement;
    if (brain.sections[row].correction.accept == true) brain.placements[row].accept();
  }
}

void refit(Brain& brain, std::size_t index, const Placer& placer,
           std::optional<DepthRange> depths) {
  const Section& section = brain.sections.at(index);
  Placement& placement = brain.placements[index];
  if (section.correction.exclude == true) {
    placement = exclusion_of(section);
    return;
  }
  if (section.correction.accept == true && placement.placed()) return placement.accept();
  if (section.anatomy.empty()) throw std::runtime_error(section.title() + " could not be read.");
  Specimens specimens(brain.options.partial);
  if (!specimens.add(section)) {
    placement = without_tissue(brain.options);
    return;
  }
  const AtlasViews& views = placer.views;
  Member member = member_of(section, **specimens.find(section), brain.options, views);
  if ((placement.side_source == SideSource::kInferred ||
       placement.side_source == SideSource::kMarked) &&
      !member.face_is_given) {
    member.known.mirrored = pose_of(placement.plane, views.cutting()).mirrored;
    member.side_source = placement.side_source;
  }
  const SeriesFit& series = brain.series[section.series];
  const std::vector<std::size_t> fellows = sound_fellows(brain, index);
  if (series.tilt) {
    std::vector<Example> examples;
    for (const std::size_t i : fellows)
      examples.push_back(example_of(brain.sections[i], brain.placements[i], views));
    adopt(habits_of(*series.tilt, examples), member);
  }
  const DepthRange in_order = series.spacing_um && section.nr
                                  ? between_neighbours(brain, section, fellows, views)
                                  : views.depths();
  const Correction& stated = member.stated;
  if (stated.tilt_ml_deg) member.known.tilt_ml_deg = stated.tilt_ml_deg;
  if (stated.tilt_dv_deg) member.known.tilt_dv_deg = stated.tilt_dv_deg;
  member.known.rotation_deg = stated.rotation_deg;
  if (stated.depth_um && !stated.bregma_mm) {
    member.known.depths = {*stated.depth_um, *stated.depth_um};
  } else if (depths) {
    member.known.depths = depths;
  } else if (series.spacing_um && !member.known.depths && member.landmarks.empty() &&
             !stated.bregma_mm) {
    member.known.depths = in_order;
  }
  PlacedSeries placed = place_series(
      placer, {std::move(member)}, {.sharing = Sharing::kNothing, .atlas_suits = !fellows.empty()});
  placement = std::move(placed.placements[0]);
  if (!placement.placed() || section.correction.accept == true) return;
  const double depth_um = views.depth_of(placement.plane);
  if (std::abs(depth_um - std::clamp(depth_um, in_order.first_um, in_order.last_um)) >
      views.unit_um())
    placement.doubt("out of order: it does not lie between its neighbours");
  if (fits_far_worse(brain, index, fellows))
    placement.doubt("it fits far worse than its neighbours");
}

}  // namespace jetmatch
