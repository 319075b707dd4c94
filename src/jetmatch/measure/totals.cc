#include "jetmatch/measure/totals.h"

#include <tuple>

namespace jetmatch {
namespace {

void add(std::vector<Intensity>& sums, std::span<const Intensity> more) {
  sums.resize(std::max(sums.size(), more.size()));
  for (std::size_t c = 0; c < more.size(); ++c) sums[c] += more[c];
}

void add(ZoneTally& sum, const ZoneTally& more) {
  sum.area_um2 += more.area_um2;
  add(sum.intensities, more.intensities);
  for (const auto& [point_class, count] : more.counts) sum.counts[point_class] += count;
}

std::map<Zone, ZoneTally> with_descendants(const SectionTally& section, const Ontology& ontology) {
  std::map<Zone, ZoneTally> zones;
  for (const auto& [zone, own] : section.zones) {
    for (RegionIndex region = region_of(zone); region != kOutside; region = ontology[region].parent)
      add(zones[zone_of(region, is_right(zone))], own);
  }
  return zones;
}

std::map<Zone, ZoneTally> regrouped(const std::map<Zone, ZoneTally>& zones,
                                    const RegionChoice& choice) {
  if (choice.empty()) return zones;
  std::map<Zone, ZoneTally> sums;
  for (std::size_t i = 0; i < choice.size(); ++i) {
    for (const RegionIndex member : choice[i].members) {
      for (const bool right : {false, true}) {
        if (const auto found = zones.find(zone_of(member, right)); found != zones.end())
          add(sums[zone_of(static_cast<RegionIndex>(i), right)], found->second);
      }
    }
  }
  return sums;
}

std::int64_t count_in(const std::map<Zone, ZoneTally>& zones, Zone zone, std::size_t point_class) {
  const auto tally = zones.find(zone);
  if (tally == zones.end()) return 0;
  const auto count = tally->second.counts.find(point_class);
  return count == tally->second.counts.end() ? 0 : count->second;
}

}  // namespace

std::vector<ZoneTotal> total(std::span<const SectionTally> sections, const Ontology& ontology,
                             const RegionChoice& choice) {
  std::map<std::tuple<int, bool, Zone>, std::vector<ZoneTotal>> totals;
  for (const SectionTally& section : sections) {
    const std::map<Zone, ZoneTally> zones = regrouped(with_descendants(section, ontology), choice);
    const std::map<Zone, ZoneTally> own = regrouped(section.zones, choice);
    for (const auto& [zone, tally] : zones) {
      std::vector<ZoneTotal>& classes = totals[{section.series, section.doubtful, zone}];
      for (std::size_t c = 0; c < section.counted.size(); ++c) {
        if (c == classes.size()) classes.push_back({zone, c, section.doubtful, section.series});
        ZoneTotal& sum = classes[c];
        add(sum.intensities, tally.intensities);
        (section.counted[c] ? sum.area_um2 : sum.uncounted_area_um2) += tally.area_um2;
        (section.counted[c] ? sum.sections : sum.uncounted_sections) += 1;
        sum.count += count_in(zones, zone, c);
        sum.own_count += count_in(own, zone, c);
      }
    }
  }
  std::vector<ZoneTotal> result;
  for (const auto& [key, classes] : totals)
    result.insert(result.end(), classes.begin(), classes.end());
  return result;
}

}  // namespace jetmatch
