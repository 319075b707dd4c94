#pragma once

#include "jetmatch/counting/regions.h"
#include "jetmatch/io/results_record.h"

namespace jetmatch {

inline constexpr const char* kSectionRegionsFileName = "section_regions.csv";
// Every region of the atlas, where regions.csv has only those that were chosen.
inline constexpr const char* kAllRegionsFileName = "all_regions.csv";

// The one of those two in a folder that has every region.
[[nodiscard]] inline const char* whole_totals_in(const ResultsRecord& record) {
  return record.contains(kAllRegionsFileName) ? kAllRegionsFileName : kRegionsFileName;
}

// Empty for a region that a user has merged from several.
[[nodiscard]] inline Cell id_cell(const Region& region) {
  return region.id == 0 ? Cell() : std::int64_t{region.id};
}

[[nodiscard]] Table all_regions_table(const RegionsResult& result);
// The rows of one section.
[[nodiscard]] Table section_regions_table(const RegionsResult& result, std::size_t index);

}  // namespace jetmatch
