#include "jetmatch/cohort/animal.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <unordered_map>

#include "jetmatch/counting/total_tables.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/text.h"
#include "jetmatch/results/hand_edits.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

constexpr std::array kQuantities{"density_per_mm2", "mean_intensity", "corrected_mean",
                                 "area_fraction"};

std::size_t column_in(const Animal& animal, const std::vector<std::string>& headings) {
  if (const auto column = animal.totals.find(headings)) return *column;
  throw std::runtime_error(fmt::format("the totals in {} have no column {}. Run `regions` again.",
                                       animal.row.folder.string(), headings[0]));
}

// Results of earlier releases have only the placement to tell.
Provenance provenance_in(const fs::path& folder) {
  if (fs::exists(folder / kProvenanceFileName))
    return read_provenance(folder / kProvenanceFileName);
  if (!fs::exists(folder / kPlacementFileName)) return {};
  const PlacementFile placed = read_placement_file(folder / kPlacementFileName);
  Provenance provenance{placed.atlas_name, placed.atlas_folder, placed.atlas_hash};
  provenance.plane = placed.options.plane;
  provenance.sections = counted_sections(placed);
  return provenance;
}

int series_in(const UserTable& totals, std::optional<std::size_t> column, std::size_t row) {
  return column ? totals.integer(row, *column).value_or(1) - 1 : 0;
}

int settled_series(const Animal& animal) {
  const std::optional<std::size_t> column = animal.totals.find({"series"});
  std::set<int> found;
  for (std::size_t row = 0; row < animal.totals.size(); ++row)
    found.insert(series_in(animal.totals, column, row));
  const std::optional<int> named = animal.row.series;
  if (named ? found.contains(*named) : found.size() == 1) return named.value_or(*found.begin());
  const std::string folder = animal.row.folder.string();
  if (named) throw std::runtime_error(fmt::format("{} has no series {}.", folder, *named + 1));
  throw std::runtime_error(fmt::format(
      "{} holds {} series, which are never added together. Say which one is this animal, in a "
      "column series.",
      folder, found.size()));
}

// The suffix of each channel's columns, by its name.
std::map<std::string, std::string> channels_of(const Animal& animal) {
  const std::string first = name_of(Quantity::kMeanIntensity);
  const std::vector<MeasuredChannel>& recorded = animal.settings.measured;
  std::map<std::string, std::string> suffixes;
  for (const std::string& column : animal.totals.columns()) {
    if (!column.starts_with(first)) continue;
    const std::string suffix = column.substr(first.size());
    suffixes[!suffix.empty() ? suffix.substr(1) : (recorded.empty() ? "" : recorded[0].channel)] =
        suffix;
  }
  return suffixes;
}

}  // namespace

std::string name_of(Quantity quantity) { return kQuantities[static_cast<int>(quantity)]; }

std::size_t Animal::sections_with(Status status) const {
  return std::ranges::count(provenance.sections, status, &CountedSection::status);
}

bool Animal::sides_are_assumed(bool with_doubtful) const {
  return provenance.sections.empty() ||
         std::ranges::any_of(provenance.sections, [&](const CountedSection& section) {
           // An inferred face is only known to differ from the assumed faces around it.
           return is_used(section.status, with_doubtful) &&
                  (section.side_source == SideSource::kAssumed ||
                   section.side_source == SideSource::kInferred);
         });
}

Animal read_animal(const DesignRow& row, Run& run) {
  const fs::path& folder = row.folder;
  if (!fs::is_directory(folder)) throw std::runtime_error(folder.string() + " is not a folder.");
  const ResultsRecord record = settled_results(folder, run.warner());
  const FolderLock lock(folder);
  const fs::path path = folder / whole_totals_in(record);
  if (!fs::exists(path) || fs::exists(folder / kOutOfDateFileName)) {
    throw std::runtime_error(
        fmt::format("{} {}. Run `regions` on it.", path.string(),
                    fs::exists(path) ? "lacks an edit that was made in `review`" : "is not there"));
  }
  Animal animal{.row = row,
                .provenance = provenance_in(folder),
                .settings = read_count_settings(folder / kCountSettingsFileName),
                .totals = UserTable::read(path, {"region_id", "acronym", "side", "count"})};
  if (animal.totals.size() == 0) throw std::runtime_error(path.string() + " has no rows.");
  const int series = *(animal.row.series = settled_series(animal));
  std::erase_if(animal.provenance.sections,
                [&](const CountedSection& section) { return section.series != series; });
  animal.area_kind = lower_case(animal.totals.text(0, column_in(animal, {"area_kind"})));
  const std::size_t count = column_in(animal, {"count"});
  for (std::size_t i = 0; i < animal.totals.size() && !animal.has_counts; ++i)
    animal.has_counts = animal.totals.number(i, count).has_value();
  return animal;
}

std::map<std::string, std::vector<Amount>> amounts_of(const Animal& animal,
                                                      const Ontology& ontology, Quantity quantity,
                                                      bool with_doubtful) {
  const UserTable& totals = animal.totals;
  const std::size_t ids = column_in(animal, {"region_id"});
  const std::size_t sides = column_in(animal, {"side"});
  const std::size_t statuses = column_in(animal, {"status"});
  const std::size_t classes = column_in(animal, {"class"});
  const std::size_t counts = column_in(animal, {"count"});
  const std::size_t areas = column_in(animal, {"examined_mm2", "area_mm2"});
  const std::size_t other_areas = column_in(animal, {"area_without_points_mm2"});
  const std::optional<std::size_t> series = totals.find({"series"});
  std::unordered_map<double, RegionIndex> by_id;
  for (std::size_t i = 1; i < ontology.size(); ++i)
    by_id[ontology[i].id] = static_cast<RegionIndex>(i);

  std::map<std::string, std::vector<Amount>> amounts;
  const auto zones_of = [&](std::string_view name) -> std::vector<Amount>& {
    return amounts.try_emplace(std::string(name), 2 * ontology.size()).first->second;
  };
  std::vector<std::tuple<std::string, std::size_t, std::size_t>> channels;
  if (quantity != Quantity::kDensity) {
    for (const auto& [name, suffix] : channels_of(animal)) {
      channels.emplace_back(name, column_in(animal, {name_of(quantity) + suffix}),
                            column_in(animal, {"pixels" + suffix}));
    }
  }
  if (quantity == Quantity::kDensity ? !animal.has_counts : channels.empty()) {
    throw std::runtime_error(fmt::format(
        "{} has no {}. Run `regions` on it with {}.", animal.row.folder.string(), name_of(quantity),
        quantity == Quantity::kDensity ? "--detect, --points or --masks" : "--measure"));
  }

  for (std::size_t row = 0; row < totals.size(); ++row) {
    if (series_in(totals, series, row) != animal.row.series) continue;
    const auto region = by_id.find(totals.number(row, ids).value_or(0));
    if (region == by_id.end()) {
      throw std::runtime_error(fmt::format("{}: the atlas has no region with the id \"{}\".",
                                           totals.where(row), totals.text(row, ids)));
    }
    if (!with_doubtful && lower_case(totals.text(row, statuses)) != name_of(Status::kOk)) continue;
    const Zone zone = zone_of(region->second, lower_case(totals.text(row, sides)) == "right");
    const auto number = [&](std::size_t column) { return totals.number(row, column).value_or(0); };
    if (quantity == Quantity::kDensity) {
      if (const auto count = totals.number(row, counts))
        zones_of(totals.text(row, classes))[zone] += {*count, number(areas), number(areas)};
    } else if (totals.text(row, classes) == totals.text(0, classes)) {
      // Every class repeats the signal.
      for (const auto& [name, values, pixels] : channels) {
        zones_of(name)[zone] +=
            {number(values) * number(pixels), number(pixels), number(areas) + number(other_areas)};
      }
    }
  }
  return amounts;
}

}  // namespace jetmatch
