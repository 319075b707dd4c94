#include <nanobind/nanobind.h>

#include <algorithm>

#include "jetmatch/commands/groups/groups.h"
#include "result.h"

namespace jetmatch::python {
namespace {

// For `batch`: the design with a folder of results for each brain, named after it, and each brain's
// name, scans and tables of points.
nb::tuple read_batch_design(const std::filesystem::path& path) {
  const Design design = read_design(path, {"scans", "images", "inputs", "folder", "path"});
  const std::optional<std::size_t> points = design.table.find({"points"});
  Table table{{"results", "brain", "group"}};
  std::vector<std::size_t> others;
  for (std::size_t column = 0; column < design.table.columns().size(); ++column) {
    const std::string& heading = design.table.columns()[column];
    if (std::ranges::count(table.columns, column_key(heading), column_key) > 0) continue;
    table.columns.push_back(heading);
    others.push_back(column);
  }
  nb::list brains;
  for (std::size_t i = 0; i < design.rows.size(); ++i) {
    const DesignRow& row = design.rows[i];
    std::vector<Cell>& cells =
        table.rows.emplace_back(std::vector<Cell>{row.brain, row.brain, design.groups[row.group]});
    for (const std::size_t column : others)
      cells.emplace_back(std::string(design.table.text(i, column)));
    nb::list tables;
    if (points && !design.table.text(i, *points).empty()) tables.append(design.path_at(i, *points));
    brains.append(nb::make_tuple(text(row.brain), row.folder, tables));
  }
  return nb::make_tuple(columns_and_rows(table), brains);
}

}  // namespace

void define_cohort_commands(nb::module_& module) {
  define_command(module, "groups", groups);
  const auto rows_of = [](Table (*table)(const GroupsResult&)) {
    return [table](const GroupsResult& result) { return columns_and_rows(table(result)); };
  };
  define_result(module, "Groups", statistics_table)
      .def("failures", [](const GroupsResult& result) { return texts(result.failures); })
      .def("animals", rows_of(animals_table))
      .def("sides", rows_of(sides_table))
      .def("quality", rows_of(quality_table));
  module.def("read_design", read_batch_design);
}

}  // namespace jetmatch::python
