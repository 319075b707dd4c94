#include "jetmatch/counting/tables.h"

namespace jetmatch {
namespace {

constexpr double kCubicMicronsInMm3 = 1e9;

// Calls use(site, the cells that name it).
template <class Use>
void for_each_site(const RegionsResult& result, const Use& use) {
  for (const Measurement& channel : result.measurements) {
    for (std::int64_t series = 0; series < std::ssize(channel.injections); ++series) {
      std::int64_t number = 0;
      for (const InjectionSite& site : channel.injections[series])
        use(site, std::vector<Cell>{series + 1, channel.settings.channel, ++number});
    }
  }
}

Cell volume_of(const InjectionSite& site, double share = 1) {
  return site.volume_um3 ? rounded(share * *site.volume_um3 / kCubicMicronsInMm3, 6) : Cell();
}

}  // namespace

Table injections_table(const RegionsResult& result) {
  const Atlas& atlas = result.survey.placed.atlas->atlas;
  Table table{{"series", "channel", "site", "ap_um", "dv_um", "ml_um", "bregma_ap_mm",
               "bregma_dv_mm", "bregma_ml_mm", "acronym", "side", "volume_mm3", "largest_area_mm2",
               "sections", "peak"}};
  for_each_site(result, [&](const InjectionSite& site, std::vector<Cell> row) {
    for (const double um : {site.centre.ap, site.centre.dv, site.centre.ml})
      row.push_back(rounded(um, 0));
    for (const Cell& mm : bregma_cells(atlas, site.centre)) row.push_back(mm);
    const Zone zone =
        std::ranges::max_element(site.shares, {}, [](auto each) { return each.second; })->first;
    row.insert(row.end(), {atlas.ontology[region_of(zone)].acronym, side_name(is_right(zone)),
                           volume_of(site), rounded(site.largest_area_um2 / kSquareMicronsInMm2, 6),
                           std::int64_t{site.sections}, rounded(site.peak, 3)});
    table.rows.push_back(std::move(row));
  });
  return table;
}

Table injection_regions_table(const RegionsResult& result) {
  const Ontology& ontology = result.survey.placed.atlas->atlas.ontology;
  Table table{
      {"series", "channel", "site", "region_id", "acronym", "name", "side", "share", "volume_mm3"}};
  for_each_site(result, [&](const InjectionSite& site, const std::vector<Cell>& first) {
    std::vector<std::pair<Zone, double>> shares(site.shares.begin(), site.shares.end());
    std::ranges::stable_sort(shares, std::greater(), &std::pair<Zone, double>::second);
    for (const auto& [zone, share] : shares) {
      const Region& region = ontology[region_of(zone)];
      std::vector<Cell>& row = table.rows.emplace_back(first);
      row.insert(row.end(), {std::int64_t{region.id}, region.acronym, region.name,
                             side_name(is_right(zone)), rounded(share, 4), volume_of(site, share)});
    }
  });
  return table;
}

}  // namespace jetmatch
