#include "jetmatch/counting/regions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "jetmatch/counting/cell_channels.h"
#include "jetmatch/counting/failures.h"
#include "jetmatch/counting/found_cells.h"
#include "jetmatch/counting/image_matcher.h"
#include "jetmatch/io/region_list.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// A few points always fall just off the tissue. More suggest a wrong unit, image or placement.
constexpr double kUsualLoss = 0.05;

// A table that `detect` wrote has its settings beside it, which `groups` will want to compare.
void take_settings_of(const std::filesystem::path& table, std::vector<CellChannel>& known,
                      Run& run) {
  const auto failure = failure_of([&] {
    for (const CellChannel& channel : read_count_settings(settings_beside(table)).detected) {
      if (std::ranges::count(known, channel) == 0) known.push_back(channel);
    }
  });
  if (failure) run.warn(*failure);
}

void locate_points(RegionsResult& result, Run& run) {
  std::vector<std::string> failures;
  std::set<std::filesystem::path> seen;
  std::vector<CellChannel> settings;
  const ImageIndex index = index_of(result.survey);
  for (const std::filesystem::path& path : result.options.points) {
    std::error_code ignored;
    if (!seen.insert(std::filesystem::weakly_canonical(path, ignored)).second) continue;
    const auto failure = failure_of([&] {
      result.tables.push_back(locate(read_point_table(path), result.survey, index, run));
      result.failed_inputs += result.tables.back().misfits;
      take_settings_of(path, settings, run);
    });
    if (failure) failures.push_back(*failure);
  }
  result.failed_inputs += report_failures(failures, !result.tables.empty(), run);
  add_found_cells(result, index, run);
  std::ranges::copy(settings, std::back_inserter(result.settings.detected));
}

struct Losses {
  std::size_t points = 0;
  std::size_t lost = 0;
  // Of those, the ones that nobody chose to leave out.
  std::size_t stray = 0;
  std::string reasons;
};

Losses losses_of(const RegionsResult& result) {
  Losses losses;
  std::map<Fate, std::size_t> fates;
  for (const LocatedTable& table : result.tables) {
    for (const LocatedPoint& point : table.points) {
      ++fates[point.fate];
      // What we find on the glass casts no doubt on its unit or its image.
      const bool astray = point.fate != Fate::kCounted && point.fate != Fate::kDamaged &&
                          point.fate != Fate::kNoPosition && point.fate != Fate::kNotCell;
      if (astray && !table.found_here) ++losses.stray;
    }
  }
  fates.erase(Fate::kNoPosition);
  fates.erase(Fate::kNotCell);
  for (const auto& [fate, count] : fates) {
    losses.points += count;
    if (fate == Fate::kCounted) continue;
    losses.reasons += fmt::format("{}{}: {}", losses.lost > 0 ? "; " : "", reason_for(fate), count);
    losses.lost += count;
  }
  return losses;
}

// Areas and brightness, for every section; one that is not placed has no zones.
std::vector<SectionTally> tally_sections(RegionsResult& result, Run& run) {
  const Survey& survey = result.survey;
  std::vector<std::pair<const SurveyedImage*, std::size_t>> work;
  for (const SurveyedImage& image : survey.images) {
    for (const std::size_t section : image.sections) {
      if (survey.placed.placements[section].placed()) work.emplace_back(&image, section);
    }
  }
  result.specimen_areas =
      std::ranges::all_of(work, [](auto item) { return item.first->pixel_size_um.has_value(); });

  std::vector<SectionTally> tallies(survey.placed.sections.size());
  run.for_each("Measuring regions", work.size(), [&](std::size_t i) {
    const SurveyedImage* image = work[i].first;
    const std::size_t section = work[i].second;
    SectionTally& tally = tallies[section];
    tally.doubtful = survey.placed.placements[section].status == Status::kCheck;
    tally.series = survey.placed.sections[section].series;
    std::optional<double> pixel_um2;
    if (result.specimen_areas)
      pixel_um2 = std::pow(*image->pixel_size_um, 2) * image->scan.pixel_aspect;
    const std::vector<double> areas = survey.map(*image, section).areas(pixel_um2);
    for (Zone zone = 0; zone < std::ssize(areas); ++zone) {
      if (areas[zone] > 0) tally.zones[zone].area_um2 = areas[zone];
    }
    for (std::size_t c = 0; c < result.measurements.size(); ++c) {
      const std::vector<Intensity>& zones = result.measurements[c].sections[section];
      for (Zone zone = 0; zone < std::ssize(zones); ++zone) {
        if (zones[zone].pixels == 0) continue;
        tally.zones[zone].intensities.resize(c + 1);
        tally.zones[zone].intensities[c] = zones[zone];
      }
    }
  });
  return tallies;
}

void check(const RegionsOptions& options) {
  const CellOptions& cells = options.detect;
  if (cells.channels.empty() &&
      !(cells.diameters_um.empty() && cells.diameters_px.empty() && cells.thresholds.empty()))
    throw std::invalid_argument("--diameter and --threshold are for --detect, which is not given");
  if (options.measure.empty() && !options.signal_thresholds.empty())
    throw std::invalid_argument("--signal-threshold is for --measure, which is not given");
  std::set<std::string> seen;
  for (const std::string& channel : options.measure) {
    if (!seen.insert(folded(channel)).second)
      throw std::invalid_argument(fmt::format("--measure {} is given twice", channel));
  }
}

}  // namespace

RegionsResult regions(const RegionsOptions& options, Run& run) {
  check(options);
  RegionsResult result{options, open_survey(options, run)};
  std::erase(result.options.measure, "");
  const Survey& survey = result.survey;
  result.failed_inputs = survey.failed_inputs;
  const Ontology& ontology = survey.placed.atlas->atlas.ontology;
  if (!options.regions.empty()) result.choice = read_region_choice(options.regions, ontology);
  locate_points(result, run);
  result.classes =
      result.tables.empty()
          ? std::vector<PointClass>{{"", std::vector(survey.placed.sections.size(), true)}}
          : assign_classes(result.tables, survey);

  for (std::size_t c = 0; c < result.options.measure.size(); ++c) {
    const Measurement& added =
        result.measurements.emplace_back(measure(survey, result.options, c, run));
    result.settings.measured.push_back(added.settings);
    result.failed_inputs += added.failed_inputs;
  }
  std::vector<SectionTally>& tallies = result.tallies = tally_sections(result, run);
  for (std::size_t i = 0; i < tallies.size(); ++i) {
    for (const PointClass& c : result.classes) tallies[i].counted.push_back(c.counted[i]);
  }
  for (const LocatedTable& table : result.tables) {
    for (const LocatedPoint& point : table.points) {
      if (point.fate == Fate::kCounted)
        ++tallies[point.section].zones[point.zone].counts[point.point_class];
    }
  }
  result.totals = total(tallies, ontology);

  const auto [points, lost, stray, reasons] = losses_of(result);
  if (const double share =
          static_cast<double>(stray) / static_cast<double>(std::max<std::size_t>(points, 1));
      share > kUsualLoss) {
    run.warn(fmt::format(
        "{:.0f}% of the points are in no region ({}). Look at them in report.html, and check that "
        "they were measured on these images, at this size.",
        100 * share, reasons));
  }
  return result;
}

std::string summary_of(const RegionsResult& result) {
  const Survey& survey = result.survey;
  const auto& placements = survey.placed.placements;
  const auto placed =
      static_cast<std::size_t>(std::ranges::count_if(placements, &Placement::placed));
  std::vector<std::string> lines = survey.notes;
  lines.push_back(fmt::format("Labelled {} in {}, with its {:g} µm labels; areas are {} mm².",
                              counted(placed, "section"), survey.placed.atlas->atlas.name,
                              survey.placed.atlas->atlas.labels.grid.voxel_um.ml,
                              result.specimen_areas ? "specimen" : "atlas"));
  if (survey.placed.series.size() > 1) {
    lines.push_back(fmt::format("Totalled apart, in the column series: {} series.",
                                survey.placed.series.size()));
  }
  if (const auto doubtful = std::ranges::count(placements, Status::kCheck, &Placement::status)) {
    lines.push_back(
        fmt::format("Totalled apart, with the status check: {}.", counted(doubtful, "section")));
  }
  if (placed < placements.size()) {
    lines.push_back(fmt::format("Left out, as failed or excluded: {}.",
                                counted(placements.size() - placed, "section")));
  }
  std::ranges::copy(describe(result.settings.detected), std::back_inserter(lines));
  for (const Measurement& channel : result.measurements) {
    std::size_t sites = 0;
    for (const auto& series : channel.injections) sites += series.size();
    lines.push_back(fmt::format("Measured channel {}, {}, with --signal-threshold {}{}.",
                                channel.settings.channel,
                                channel.settings.bright_field ? "dark on bright" : "bright on dark",
                                channel.settings.threshold,
                                sites > 0 ? "; injections.csv has " + counted(sites, "site") : ""));
  }
  if (!result.tables.empty()) {
    const auto [points, lost, stray, reasons] = losses_of(result);
    lines.push_back(fmt::format("Counted {} of {}{}.", points - lost, counted(points, "point"),
                                lost > 0 ? " (" + reasons + ")" : ""));
    std::size_t others = 0;
    for (const LocatedTable& table : result.tables) {
      others += std::ranges::count(table.points, Fate::kNotCell, &LocatedPoint::fate);
      if (!table.note.empty()) lines.push_back(table.note);
    }
    if (others > 0)
      lines.push_back(fmt::format("Left out, as annotations or other things than cells: {}.",
                                  counted(others, "row")));
    std::size_t missing = 0;
    for (std::size_t i = 0; i < placements.size(); ++i) {
      const auto lacks = [&](const PointClass& c) { return !c.counted[i]; };
      if (placements[i].placed() && std::ranges::all_of(result.classes, lacks)) ++missing;
    }
    if (missing > 0) {
      lines.push_back(fmt::format("Missing, not zero, as no points were supplied: {}.",
                                  counted(missing, "section")));
    }
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace jetmatch
