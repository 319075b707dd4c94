#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "jetmatch/cohort/charts.h"
#include "jetmatch/cohort/heat_maps.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/io/section_json.h"
#include "jetmatch/io/text.h"
#include "jetmatch/report/page.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

constexpr char kBody[] =
#include "groups.html.inc"
    ;
constexpr char kStyle[] =
#include "groups.css.inc"
    ;
constexpr char kScript[] =
#include "groups.js.inc"
    ;

constexpr std::size_t kMostPanels = 12;
constexpr std::size_t kMostEffects = 25;
constexpr std::size_t kLongestStem = 100;

struct NamedFigure {
  std::string file;
  std::string title;
  std::function<std::string()> draw;
  std::string svg;
};

// Those with the least p, and then in the atlas's order.
std::vector<std::size_t> foremost_rows(const GroupsResult& result) {
  std::vector<std::size_t> rows;
  const auto take = [&](std::size_t row) {
    if (rows.size() < kMostPanels && std::ranges::count(rows, row) == 0) rows.push_back(row);
  };
  for (const RowTest& test : result.tests) take(test.row);
  for (const RowTest& test : result.side_tests) {
    take(test.row);
    take(test.row + 1);
  }
  for (std::size_t row = 0; row < result.rows.size(); ++row) take(row);
  return rows;
}

std::vector<NamedFigure> figures_of(const GroupsResult& result, Run& run) {
  const std::vector<AtlasPlate> plates = plates_of(result, run);
  std::vector<NamedFigure> figures;
  std::set<std::string> taken;
  const auto add = [&](const std::string& name, const std::string& title, auto draw) {
    const std::string stem = safe_stem(name).substr(0, kLongestStem);
    std::string file = stem;
    for (int n = 2; !taken.insert(lower_case(file)).second; ++n)
      file = fmt::format("{}-{}", stem, n);
    figures.push_back({file + ".svg", title, draw});
  };

  for (std::size_t c = 0; c < result.classes.size(); ++c) {
    const std::string suffix = result.classes.size() > 1 ? "-" + result.classes[c] : "";
    const std::string of = result.classes.size() > 1 ? ", " + result.classes[c] : "";
    const std::vector<std::string>& groups = result.groups;
    for (std::size_t a = 0; a < groups.size(); ++a) {
      for (std::size_t b = a + 1; b < groups.size(); ++b) {
        add(fmt::format("map-{}-against-{}{}", groups[b], groups[a], suffix),
            fmt::format("Heat map: {} against {}{}", groups[b], groups[a], of),
            [&, c, a, b] { return effect_map(result, plates, c, a, b); });
      }
    }
    for (std::size_t group = 0; group < groups.size(); ++group) {
      add(fmt::format("map-{}{}", groups[group], suffix), "Heat map: " + groups[group] + of,
          [&, c, group] { return mean_map(result, plates, c, group); });
    }
  }
  add("animals", "The animals in the foremost regions",
      [&] { return dots_figure(result, foremost_rows(result)); });
  for (const bool of_sides : {false, true}) {
    const std::span tests(of_sides ? result.side_tests : result.tests);
    if (tests.empty()) continue;
    add(of_sides ? "sides" : "effects",
        of_sides ? "Effects between sides" : "Effects between groups", [&, tests, of_sides] {
          return effects_figure(result, tests.first(std::min(tests.size(), kMostEffects)),
                                of_sides);
        });
  }
  // The page expects this one last.
  add("coverage", "Coverage", [&] { return coverage_figure(result); });
  run.for_each("Drawing figures", figures.size(),
               [&](std::size_t i) { figures[i].svg = std::exchange(figures[i].draw, {})(); });
  return figures;
}

Json json_of(const Table& table) {
  Json rows = Json::array();
  for (const std::vector<Cell>& cells : table.rows) {
    Json& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) {
      std::visit(
          [&]<class T>(const T& value) {
            if constexpr (!std::is_same_v<T, std::monostate>) row[table.columns[i]] = value;
          },
          cells[i]);
    }
  }
  return rows;
}

// A test as the page lists it: its row, what is compared, n, means, effect with interval, p and
// both qs.
Json json_of(const GroupsResult& result, const RowTest& test, bool of_sides) {
  const auto& [a, b, effect, difference, t, df, p] = test.comparison;
  const auto bound = [](double value) {
    return std::isinf(value) ? Json(value < 0 ? "−∞" : "∞") : Json(value);
  };
  return {test.row,
          of_sides ? fmt::format("{} / {}, in {}", result.sides[1], result.sides[0],
                                 result.groups[test.group_a])
                   : result.groups[test.group_b] + " / " + result.groups[test.group_a],
          b.n,
          a.n,
          b.mean,
          a.mean,
          bound(effect.value),
          bound(effect.low),
          bound(effect.high),
          p,
          test.q,
          test.cautious_q};
}

void write_groups_page(const GroupsResult& result, std::span<const NamedFigure> figures,
                       const fs::path& path) {
  Json data{{"summary", summary_of(result)},
            {"rate", kDiscoveryRate},
            {"quality", json_of(quality_table(result))},
            {"failures", result.failures},
            {"tests", Json::array()},
            {"doubtful", Json::array()}};
  for (const NamedFigure& figure : figures) data["figures"].push_back({figure.file, figure.title});
  for (const CohortRow& row : result.rows)
    data["rows"].push_back({result.title_of(row), result.regions[row.region].region.name});
  for (const RowTest& test : result.tests) data["tests"].push_back(json_of(result, test, false));
  for (const RowTest& test : result.side_tests)
    data["tests"].push_back(json_of(result, test, true));
  for (const Animal& animal : result.animals) {
    for (const CountedSection& section : animal.provenance.sections) {
      if (section.status != Status::kCheck && section.status != Status::kFailed) continue;
      data["doubtful"].push_back(
          {animal.row.brain, section.file, section.part, name_of(section.status), section.note});
    }
  }
  // The figures come first, and then each row's dots.
  const auto part = [&](std::size_t i) {
    return dumped(i < figures.size() ? figures[i].svg
                                     : dots_figure(result, std::array{i - figures.size()}));
  };
  write_page({result.options.design.filename().string(), kBody, kStyle, kScript, dumped(data),
              figures.size() + result.rows.size(), part},
             path);
}

}  // namespace

void write_report(const GroupsResult& result, const fs::path& path) {
  Run run;
  write_groups_page(result, figures_of(result, run), path);
}

void save(const GroupsResult& result, const fs::path& folder, Run& run) {
  OutputSet output(folder, "groups");
  output.protect(result.options.design);
  output.protect(result.options.regions);
  output.retire_results_of("groups");
  const auto write = [&](const char* name, std::string_view our_column, const Table& table) {
    refuse_to_replace_table(folder / name, our_column);
    output.write(name, to_csv(table));
  };
  write("animals.csv", "density_per_mm2", animals_table(result));
  write("statistics.csv", "mean_a", statistics_table(result));
  if (result.sides.size() > 1) write("sides.csv", "mean_a", sides_table(result));
  write("quality.csv", "values_missing", quality_table(result));
  const std::vector<NamedFigure> figures = figures_of(result, run);
  for (const NamedFigure& figure : figures) output.write("figures/" + figure.file, figure.svg);
  run.with_threads([&] { write_groups_page(result, figures, output.stage(kGroupsPageName)); });
  output.commit(run.warner());
}

}  // namespace jetmatch
