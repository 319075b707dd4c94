#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/cohort/animal.h"
#include "jetmatch/io/table.h"
#include "jetmatch/measure/comparison.h"

namespace jetmatch {

// The false discovery rate at which figures and summaries call a region different.
inline constexpr double kDiscoveryRate = 0.05;

struct GroupsOptions {
  // A table of brain, group and results.
  std::filesystem::path design;
  // As read_region_choice() takes them. With neither these nor a level, the regions are those at
  // which the atlas is usually compared, or else its finest.
  std::filesystem::path regions;
  // Steps below the top of the ontology, or "finest".
  std::string level;
  // "pooled", "apart", or the design's column that gives each animal's ipsilateral side.
  std::string sides = "pooled";
  // Left out, it is the density, or the mean intensity if no brain has counts.
  std::optional<Quantity> quantity;
  bool permutation = false;
  // Whether sections with the status `check` count.
  bool doubtful = false;
  // An animal that shows less of a region has no value for it. Left out, it follows from the
  // region's size and from what the other animals show.
  std::optional<double> min_area_mm2;
  // Of the heat maps' plates, along the AP axis. Left out, they are spread over the sections.
  std::vector<std::string> plates_um;
  // Where the brains' atlas now is.
  std::string atlas;
};

// One side of one region, for one class or channel. Indices are into the lists of GroupsResult.
struct CohortRow {
  std::size_t region = 0;
  std::size_t side = 0;
  std::size_t point_class = 0;
  // By animal; empty where it is missing. Some animal has one.
  std::vector<std::optional<Amount>> amounts;
};

// Of two groups in a row; or of one group's first side, in `row`, with its second.
struct RowTest {
  std::size_t row = 0;
  std::size_t group_a = 0;
  std::size_t group_b = 0;
  Comparison comparison;
  double cautious_p = kUnknown;
  double q = kUnknown;
  // From the cautious ps, so never less than `q`.
  double cautious_q = kUnknown;

  [[nodiscard]] bool is_discovery() const { return cautious_q < kDiscoveryRate; }
};

struct GroupsResult {
  GroupsOptions options;
  std::shared_ptr<const OpenedAtlas> atlas;
  Quantity quantity = Quantity::kDensity;
  std::vector<std::string> groups;
  std::vector<Animal> animals;
  RegionChoice regions;
  // Such as "Beryl regions".
  std::string regions_name;
  std::vector<std::string> sides;
  std::vector<std::string> classes;
  std::vector<CohortRow> rows;
  // Each list is one family of tests, with the least p first.
  std::vector<RowTest> tests;
  std::vector<RowTest> side_tests;
  // Why each animal that could not be read was left out.
  std::vector<std::string> failures;

  // Of the animals of a group that have one.
  [[nodiscard]] std::vector<Amount> amounts(const CohortRow& row, std::size_t group) const;
  // "CP", or "CP, left, cFos" as far as there are several sides and classes.
  [[nodiscard]] std::string title_of(const CohortRow& row, bool with_side = true) const;
};

// Compares groups of animals region by region, from the totals that `regions` wrote.
[[nodiscard]] GroupsResult groups(const GroupsOptions& options, Run& run);

// As in animals.csv, statistics.csv, sides.csv and quality.csv.
[[nodiscard]] Table animals_table(const GroupsResult& result);
[[nodiscard]] Table statistics_table(const GroupsResult& result);
[[nodiscard]] Table sides_table(const GroupsResult& result);
[[nodiscard]] Table quality_table(const GroupsResult& result);

[[nodiscard]] std::string summary_of(const GroupsResult& result);

inline constexpr const char* kGroupsPageName = "groups.html";

// The page alone.
void write_report(const GroupsResult& result, const std::filesystem::path& path);
// Writes the tables, figures/ and the page: all or none.
void save(const GroupsResult& result, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
