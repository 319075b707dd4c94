#include "jetmatch/commands/atlas/labelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <sstream>

#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr double kUsualInjectionRadiusUm = 400;
constexpr double kLargestCellScale = 20;

// Empty unless all of `text` is numbers between commas.
std::vector<double> numbers_in(const std::string& text) {
  std::vector<double> numbers;
  std::istringstream parts(text);
  for (std::string part; std::getline(parts, part, ',');) {
    const std::optional<double> number = parse_number(trimmed(part));
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

MicronPoint point_in_brain(std::span<const double> numbers, const char* what, const Atlas& atlas) {
  const MicronPoint point{numbers[0], numbers[1], numbers[2]};
  if (length(point) < length(atlas.extent_um) && atlas.labels.at(point) != kOutside) return point;
  throw std::invalid_argument(
      fmt::format("{} is at {:g},{:g},{:g}, outside the brain. Give AP,DV,ML in the atlas's µm.",
                  what, point.ap, point.dv, point.ml));
}

void scale_cells(const std::string& text, const Ontology& ontology, std::span<double> densities) {
  const std::size_t sign = text.rfind('=');
  const double factor =
      sign == std::string::npos ? -1 : parse_number(trimmed(text.substr(sign + 1))).value_or(-1);
  if (factor < 0 || factor > kLargestCellScale) {
    throw std::invalid_argument(fmt::format(
        "--scale-cells is \"{}\"; give a region's acronym and a factor from 0 to {}, such as CP=2",
        text, kLargestCellScale));
  }
  const std::string acronym(trimmed(text.substr(0, sign)));
  // Allen has both CM and cm.
  auto named = std::ranges::find(ontology, acronym, &Region::acronym);
  if (named == ontology.end()) {
    named = std::ranges::find(ontology, folded(acronym),
                              [](const Region& region) { return folded(region.acronym); });
  }
  if (named == ontology.end() || named == ontology.begin()) {
    throw std::invalid_argument(
        fmt::format("--scale-cells names \"{}\", which is no acronym of this atlas", acronym));
  }
  std::vector<bool> within(ontology.size());
  for (std::size_t i = 1; i < ontology.size(); ++i) {
    within[i] = &ontology[i] == &*named || within[ontology[i].parent];
    if (within[i]) densities[i] *= factor;
  }
}

SimulatedInjection injection_of(const std::string& text, const Atlas& atlas) {
  std::vector<double> numbers = numbers_in(text);
  if (numbers.size() == 3) numbers.push_back(kUsualInjectionRadiusUm);
  if (numbers.size() != 4 || numbers[3] <= 0) {
    throw std::invalid_argument(
        fmt::format("--injection is \"{}\"; give AP,DV,ML or AP,DV,ML,RADIUS in µm", text));
  }
  return {point_in_brain(numbers, "--injection", atlas), numbers[3]};
}

bool are_apart(std::span<const double> a, std::span<const double> b) {
  return std::isnormal(length(MicronPoint{a[0] - b[0], a[1] - b[1], a[2] - b[2]}));
}

SimulatedTrack track_of(const std::string& text, const Atlas& atlas, std::uint64_t seed) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::vector<double> above = numbers_in(text.substr(0, colon));
  const std::vector<double> tip = numbers_in(text.substr(std::min(colon + 1, text.size())));
  if (above.size() != 3 || tip.size() != 3 || !are_apart(above, tip)) {
    throw std::invalid_argument(
        fmt::format("--track is \"{}\"; give `random`, or a point on the way in and then the tip, "
                    "as AP,DV,ML:AP,DV,ML in µm",
                    text));
  }
  return track_through(atlas, {above[0], above[1], above[2]},
                       point_in_brain(tip, "the tip of a --track", atlas), seed);
}

void append(std::vector<Cell>& row, MicronPoint point) {
  for (const double um : {point.ap, point.dv, point.ml}) row.push_back(rounded(um, 1));
}

}  // namespace

Labelling labelling_of(const LabellingOptions& options, const Atlas& atlas, const Plane& first,
                       const Plane& last, std::uint64_t seed) {
  if (!options.cells && !options.cell_scales.empty())
    throw std::invalid_argument("--scale-cells needs --cells");
  std::mt19937_64 seeds(seed);
  Labelling labelling;
  if (const std::uint64_t own = seeds(); options.cells)
    labelling.densities = cell_densities(atlas.ontology, own);
  for (const std::string& text : options.cell_scales)
    scale_cells(text, atlas.ontology, labelling.densities);
  if (!options.injection.empty()) labelling.injection = injection_of(options.injection, atlas);
  for (const std::string& text : options.tracks) {
    labelling.tracks.push_back(lower_case(text) == "random"
                                   ? random_track(atlas, first, last, labelling.tracks, seeds())
                                   : track_of(text, atlas, seeds()));
  }
  return labelling;
}

std::string cells_csv(std::span<const SimulatedScan> scans, std::span<const std::string> files,
                      const Atlas& atlas) {
  std::string csv = to_csv({{"file", "x", "y", "class", "diameter_px", "ap_um", "dv_um", "ml_um",
                             "region_id", "acronym"}});
  for (std::size_t i = 0; i < scans.size(); ++i) {
    for (const SimulatedCell& cell : scans[i].cells) {
      const Region& region = atlas.ontology[atlas.labels.at(cell.point)];
      std::vector<Cell> row{files[i], rounded(cell.pixel.x, 2), rounded(cell.pixel.y, 2),
                            cell.class_name(), rounded(cell.diameter_px, 2)};
      append(row, cell.point);
      row.insert(row.end(), {std::int64_t{region.id}, region.acronym});
      append_csv_row(csv, row);
    }
  }
  return csv;
}

Table injection_table(const SimulatedInjection& injection) {
  Table table{{"ap_um", "dv_um", "ml_um", "radius_um"}, {{}}};
  append(table.rows[0], injection.centre);
  table.rows[0].emplace_back(injection.radius_um);
  return table;
}

Table tracks_table(std::span<const SimulatedTrack> tracks) {
  Table table{{"track", "entry_ap_um", "entry_dv_um", "entry_ml_um", "tip_ap_um", "tip_dv_um",
               "tip_ml_um", "length_um"}};
  for (const SimulatedTrack& track : tracks) {
    std::vector<Cell> row{std::int64_t{std::ssize(table.rows) + 1}};
    append(row, track.entry);
    append(row, track.tip);
    row.push_back(rounded(length(track.tip - track.entry), 1));
    table.rows.push_back(row);
  }
  return table;
}

}  // namespace jetmatch
