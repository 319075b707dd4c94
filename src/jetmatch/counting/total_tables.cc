#include "jetmatch/counting/total_tables.h"

#include <algorithm>
#include <array>

#include "jetmatch/counting/tables.h"
#include "jetmatch/io/text.h"
#include "jetmatch/study/section_facts.h"

namespace jetmatch {
namespace {

constexpr std::array kMeasured{"mean_intensity", "saturated_fraction", "pixels", "corrected_mean",
                               "area_fraction"};

Cell ratio(double part, double whole, int decimals) {
  return whole > 0 ? rounded(part / whole, decimals) : Cell();
}

// `totals` are of the regions of `choice`, or of the atlas if that is empty.
Table table_of(const RegionsResult& result, std::span<const ZoneTotal> totals,
               const RegionChoice& choice) {
  const Ontology& ontology = result.survey.placed.atlas->atlas.ontology;
  const std::vector<std::string>& channels = result.options.measure;
  Table table{{"region_id", "acronym", "name", "parent_id", "side", "class", "status", "count",
               "own_count", "area_mm2", "area_kind", "density_per_mm2", "sections",
               "sections_without_points", "area_without_points_mm2", "series", "examined_mm2"}};
  for (const std::string& channel : channels) {
    for (const std::string column : kMeasured)
      table.columns.push_back(channels.size() > 1 ? column + "_" + valid_utf8(channel) : column);
  }
  // Classes share their tissue, so it stands once, and a sum over them cannot count it twice. If
  // they were counted on different sections, no area serves them all.
  const bool share_tissue = std::ranges::all_of(
      result.classes, [&](const PointClass& c) { return c.counted == result.classes[0].counted; });
  for (const ZoneTotal& total : totals) {
    const RegionIndex index = region_of(total.zone);
    const Region& region = choice.empty() ? ontology[index] : choice[index].region;
    const bool has_count = !result.tables.empty() && total.sections > 0;
    const double area = total.area_um2 / kSquareMicronsInMm2;
    std::vector<Cell>& row = table.rows.emplace_back(std::vector<Cell>{
        id_cell(region), region.acronym, region.name,
        region.parent == kOutside ? Cell() : std::int64_t{ontology[region.parent].id},
        side_name(is_right(total.zone)), result.classes[total.point_class].name,
        name_of(total.doubtful ? Status::kCheck : Status::kOk), has_count ? total.count : Cell(),
        has_count ? total.own_count : Cell(),
        share_tissue && total.point_class == 0 ? rounded(area, 6) : Cell(),
        result.specimen_areas ? "specimen" : "atlas",
        has_count ? ratio(static_cast<double>(total.count), area, 3) : Cell(),
        std::int64_t{total.sections}, std::int64_t{total.uncounted_sections},
        rounded(total.uncounted_area_um2 / kSquareMicronsInMm2, 6), std::int64_t{total.series + 1},
        rounded(area, 6)});
    for (std::size_t c = 0; c < channels.size(); ++c) {
      const auto [pixels, sum, saturated, excess, signal] =
          c < total.intensities.size() ? total.intensities[c] : Intensity();
      row.insert(row.end(), {ratio(sum, pixels, 6), ratio(saturated, pixels, 6),
                             static_cast<std::int64_t>(pixels), ratio(excess, pixels, 6),
                             ratio(signal, pixels, 6)});
    }
  }
  return table;
}

}  // namespace

Table all_regions_table(const RegionsResult& result) { return table_of(result, result.totals, {}); }

Table regions_table(const RegionsResult& result) {
  if (result.choice.empty()) return all_regions_table(result);
  const Ontology& ontology = result.survey.placed.atlas->atlas.ontology;
  return table_of(result, total(result.tallies, ontology, result.choice), result.choice);
}

Table section_regions_table(const RegionsResult& result, std::size_t index) {
  const Brain& brain = result.survey.placed;
  const Atlas& atlas = brain.atlas->atlas;
  Table table = table_of(
      result, total(std::span(result.tallies).subspan(index, 1), atlas.ontology, result.choice),
      result.choice);
  table.columns.insert(table.columns.begin(), {"file", "part", "depth_um", "bregma_mm"});
  if (table.rows.empty()) return table;
  const SectionFacts facts = facts_of(brain.placements[index].plane, brain.options.plane, atlas);
  const Section& section = brain.sections[index];
  const std::array<Cell, 4> lead{section.source.name, std::int64_t{section.part},
                                 rounded(facts.cut.depth_um, 1), rounded(facts.bregma_mm, 3)};
  for (std::vector<Cell>& row : table.rows) row.insert(row.begin(), lead.begin(), lead.end());
  return table;
}

Table section_regions_table(const RegionsResult& result) {
  Table table = section_regions_table(result, 0);
  for (std::size_t i = 1; i < result.tallies.size(); ++i) {
    Table more = section_regions_table(result, i);
    std::ranges::move(more.rows, std::back_inserter(table.rows));
  }
  return table;
}

}  // namespace jetmatch
