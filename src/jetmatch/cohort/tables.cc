#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "jetmatch/cohort/groups.h"
#include "jetmatch/counting/total_tables.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// Discoveries that the summary names.
constexpr std::size_t kMostNamed = 5;

Cell finite(double value) { return std::isfinite(value) ? Cell(value) : Cell(); }
Cell whole(std::size_t count) { return static_cast<std::int64_t>(count); }

Table table_of(const GroupsResult& result, std::span<const RowTest> tests, bool of_sides) {
  Table table{{"region_id",
               "acronym",
               "class",
               of_sides ? "side_a" : "group_a",
               of_sides ? "side_b" : "group_b",
               "n_a",
               "n_b",
               "mean_a",
               "mean_b",
               "effect",
               "p",
               "q",
               of_sides ? "group" : "side",
               "name",
               "effect_low",
               "effect_high",
               "difference",
               "difference_low",
               "difference_high",
               "sd_a",
               "sd_b",
               "t",
               "df",
               "q_cautious",
               "quantity",
               "test"}};
  const char* method = result.options.permutation ? "permutation" : "Welch";
  for (const RowTest& test : tests) {
    const CohortRow& row = result.rows[test.row];
    const Region& region = result.regions[row.region].region;
    const auto& [a, b, effect, difference, t, df, p] = test.comparison;
    table.rows.push_back({id_cell(region),
                          region.acronym,
                          result.classes[row.point_class],
                          of_sides ? result.sides[0] : result.groups[test.group_a],
                          of_sides ? result.sides[1] : result.groups[test.group_b],
                          whole(a.n),
                          whole(b.n),
                          a.mean,
                          b.mean,
                          finite(effect.value),
                          finite(p),
                          finite(test.q),
                          of_sides ? result.groups[test.group_a] : result.sides[row.side],
                          region.name,
                          finite(effect.low),
                          finite(effect.high),
                          difference.value,
                          finite(difference.low),
                          finite(difference.high),
                          finite(a.sd),
                          finite(b.sd),
                          finite(t),
                          finite(df),
                          finite(test.cautious_q),
                          name_of(result.quantity),
                          of_sides ? "paired t" : method});
  }
  return table;
}

std::vector<std::string> brains_that(const GroupsResult& result,
                                     const std::function<bool(const Animal&)>& holds) {
  std::vector<std::string> brains;
  for (const Animal& animal : result.animals) {
    if (holds(animal)) brains.push_back(animal.row.brain);
  }
  return brains;
}

void describe(const GroupsResult& result, std::span<const RowTest> tests, bool of_sides,
              std::vector<std::string>& lines) {
  const auto made = std::ranges::count_if(tests, [](auto& test) { return !std::isnan(test.q); });
  const auto found =
      std::ranges::count_if(tests, [](auto& test) { return test.q < kDiscoveryRate; });
  const auto sure = std::ranges::count_if(tests, &RowTest::is_discovery);
  const char* method = result.options.permutation ? "by permutation" : "by Welch's t";
  lines.push_back(fmt::format(
      "{}: {} of {} with q under {}, {}{}.", of_sides ? "Between sides" : "Between groups", found,
      counted(made, "test"), kDiscoveryRate, of_sides ? "by the paired t" : method,
      sure < found ? fmt::format("; {} with q_cautious under it too", sure) : ""));
  std::size_t named = 0;
  for (const RowTest& test : tests) {
    if (!test.is_discovery() || named++ >= kMostNamed) continue;
    const Comparison& c = test.comparison;
    const std::string& group = result.groups[test.group_a];
    lines.push_back(fmt::format(
        "  {}: {:.4g} in {}, {:.4g} in {}; q = {:.2g}",
        result.title_of(result.rows[test.row], !of_sides) + (of_sides ? ", " + group : ""),
        c.a.mean, of_sides ? result.sides[0] : group, c.b.mean,
        of_sides ? result.sides[1] : result.groups[test.group_b], test.q));
  }
}

}  // namespace

Table animals_table(const GroupsResult& result) {
  const bool is_density = result.quantity == Quantity::kDensity;
  Table table{{"brain", "group", "region_id", "acronym", "class", "count", "area_mm2",
               "density_per_mm2", "side", "name"}};
  if (!is_density) table.columns.push_back(name_of(result.quantity));
  for (std::size_t i = 0; i < result.animals.size(); ++i) {
    const DesignRow& animal = result.animals[i].row;
    for (const CohortRow& row : result.rows) {
      const std::optional<Amount>& amount = row.amounts[i];
      if (!amount) continue;
      const Region& region = result.regions[row.region].region;
      std::vector<Cell>& cells = table.rows.emplace_back(
          std::vector<Cell>{animal.brain, result.groups[animal.group], id_cell(region),
                            region.acronym, result.classes[row.point_class],
                            is_density ? std::int64_t{std::llround(amount->sum)} : Cell(),
                            rounded(amount->area_mm2, 6), is_density ? amount->value() : Cell(),
                            result.sides[row.side], region.name});
      if (!is_density) cells.emplace_back(amount->value());
    }
  }
  return table;
}

Table statistics_table(const GroupsResult& result) { return table_of(result, result.tests, false); }
Table sides_table(const GroupsResult& result) { return table_of(result, result.side_tests, true); }

Table quality_table(const GroupsResult& result) {
  Table table{{"brain", "group", "sections_ok", "sections_check", "sections_left_out", "values",
               "values_missing", "sides"}};
  for (std::size_t i = 0; i < result.animals.size(); ++i) {
    const Animal& animal = result.animals[i];
    const std::size_t values = std::ranges::count_if(
        result.rows, [&](const CohortRow& row) { return row.amounts[i].has_value(); });
    const auto sections = [&](std::size_t count) {
      return animal.provenance.sections.empty() ? Cell() : whole(count);
    };
    table.rows.push_back(
        {animal.row.brain, result.groups[animal.row.group],
         sections(animal.sections_with(Status::kOk)),
         sections(animal.sections_with(Status::kCheck)),
         sections(animal.sections_with(Status::kFailed) + animal.sections_with(Status::kExcluded)),
         whole(values), whole(result.rows.size() - values),
         animal.sides_are_assumed(result.options.doubtful) ? "assumed" : "known"});
  }
  return table;
}

std::string summary_of(const GroupsResult& result) {
  const GroupsOptions& options = result.options;
  std::vector<std::string> sizes;
  for (std::size_t group = 0; group < result.groups.size(); ++group) {
    const auto size =
        std::ranges::count(result.animals, group, [](auto& a) { return a.row.group; });
    sizes.push_back(fmt::format("{} ({})", result.groups[group], size));
  }
  std::vector<bool> shown(result.regions.size());
  for (const CohortRow& row : result.rows) shown[row.region] = true;
  std::vector<std::string> lines{
      fmt::format("Compared the {} of {}: {}.", name_of(result.quantity),
                  counted(result.animals.size(), "animal"), fmt::join(sizes, ", ")),
      fmt::format(
          "Their sections show {} of the {} {} in {}; sides are {}.",
          std::ranges::count(shown, true), shown.size(), result.regions_name,
          result.atlas->atlas.name,
          result.sides.size() == 1 ? "pooled" : result.sides[0] + " and " + result.sides[1])};
  if (!result.failures.empty())
    lines.push_back(fmt::format("Left out: {}.", counted(result.failures.size(), "animal")));
  std::size_t doubtful = 0;
  for (const Animal& animal : result.animals) doubtful += animal.sections_with(Status::kCheck);
  if (doubtful > 0) {
    lines.push_back(fmt::format("{}, with the status check: {}.",
                                options.doubtful ? "Included" : "Left out",
                                counted(doubtful, "section")));
  }
  const std::vector<std::string> assumed = brains_that(
      result, [&](const Animal& animal) { return animal.sides_are_assumed(options.doubtful); });
  if (result.sides.size() > 1 && !assumed.empty())
    lines.push_back(
        fmt::format("Left and right were only assumed in {}.", fmt::join(assumed, ", ")));
  if (result.groups.size() > 1) describe(result, result.tests, false, lines);
  if (result.sides.size() > 1) describe(result, result.side_tests, true, lines);
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace jetmatch
