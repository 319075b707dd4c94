#include "jetmatch/series/place_brain.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>
#include "jetmatch/series/habits.h"
#include "jetmatch/series/members.h"
#include "jetmatch/series/series.h"

namespace jetmatch {
namespace {

// The longest side of the pictures that placing works on.
constexpr int kReadSide = 1024;
// A section may lie this far beyond its neighbours, whose depths are no more exact.
constexpr double kOrderSlackUnits = 1.5;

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

void place_one_series(int series, const Specimens& specimens, const Placer& placer,
                      const std::map<std::size_t, Placement>& accepted, Brain& brain) {
  std::vector<Member> members;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < brain.sections.size(); ++row) {
    const Section& section = brain.sections[row];
    const std::optional<Specimen>* specimen = specimens.find(section);
    if (section.series != series || specimen == nullptr) continue;
    if (*specimen) {
      members.push_back(member_of(section, **specimen, brain.options, placer.views));
      rows.push_back(row);
      if (!accepted.contains(row)) continue;
      members.back().stated.depth_um = placer.views.depth_of(accepted.at(row).plane);
      members.back().stated.bregma_mm.reset();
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
      {transformed(section.damage, to_square_pixels(section)), shelf_});
  const std::scoped_lock lock(mutex_);
  return by_key_.emplace(section.key, std::move(specimen)).first->second;
}

const std::optional<Specimen>& Specimens::add(const Section& section) {
  return add(section,
             in_square_pixels(section.anatomy.overview(kReadSide), section.scan.pixel_aspect));
}

const std::optional<Specimen>* Specimens::find(const Section& section) const {
  const auto found = by_key_.find(section.key);
  return found == by_key_.end() ? nullptr : &found->second;
}

void place(Brain& brain, const Specimens& specimens, const Placer& placer,
           const std::map<std::size_t, Placement>& accepted) {
  for (int series = 0; series < std::ssize(brain.series); ++series) {
    place_one_series(series, specimens, placer, accepted, brain);
  }
  for (const auto& [row, placement] : accepted) {
    brain.placements[row] = placement;
    brain.placements[row].accept();
  }
}

void refit(Brain& brain, std::size_t index, const Placer& placer) {
  const Section& section = brain.sections.at(index);
  Placement& placement = brain.placements[index];
  if (section.correction.exclude == true) {
    placement = {Status::kExcluded, "excluded by the corrections"};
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
  if (series.spacing_um && section.nr && !member.known.depths && member.landmarks.empty() &&
      !member.stated.depth_um && !member.stated.bregma_mm) {
    member.known.depths = between_neighbours(brain, section, fellows, views);
  }
  PlacedSeries placed = place_series(
      placer, {std::move(member)}, {.sharing = Sharing::kNothing, .atlas_suits = !fellows.empty()});
  placement = std::move(placed.placements[0]);
}

}  // namespace jetmatch
