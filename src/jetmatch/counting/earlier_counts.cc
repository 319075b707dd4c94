#include "jetmatch/counting/earlier_counts.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jetmatch/io/csv.h"
#include "jetmatch/io/hasher.h"

namespace jetmatch {
namespace {

using Key = std::vector<std::string>;

Key key_of(const UserTable& table, std::size_t row) {
  Key key;
  for (const char* name : {"series", "status", "region_id", "side"})
    key.emplace_back(table.text(row, *table.find({name})));
  return key;
}

// For each region at the top, how many sections show it.
std::map<Key, int> coverage_of(const UserTable& table) {
  std::map<Key, int> coverage;
  const auto count = [&](std::size_t row, const char* name) {
    return table.integer(row, *table.find({name})).value_or(0);
  };
  const std::size_t parent = *table.find({"parent_id"});
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table.text(row, parent).empty())
      coverage[key_of(table, row)] = count(row, "sections") + count(row, "sections_without_points");
  }
  return coverage;
}

}  // namespace

Table with_earlier_counts(const Table& measured, const OutputSet& output) {
  const std::filesystem::path path = output.folder() / kRegionsFileName;
  const auto refusal = [&] {
    return std::runtime_error(
        fmt::format("the counts in {} are of another placement, other images or an earlier "
                    "release, or were edited, and a "
                    "measure cannot be added to them. Give --points again, or another --out.",
                    path.string()));
  };
  const ResultsRecord& record = output.earlier();
  const bool same_labels = std::ranges::all_of(record, [&](const auto& entry) {
    return entry.second.command != "regions" || entry.first.parent_path() != "labels" ||
           output.repeats(entry.first);
  });
  const auto recorded = record.find(kRegionsFileName);
  if (!same_labels || recorded == record.end() || recorded->second.hash != hash_of_file(path))
    throw refusal();
  const UserTable counts = UserTable::read(path, {"region_id"});
  const UserTable fresh = UserTable::parse(to_csv(measured), kRegionsFileName, {"region_id"});
  if (coverage_of(counts) != coverage_of(fresh)) throw refusal();

  std::map<Key, std::size_t> rows;
  for (std::size_t row = 0; row < fresh.size(); ++row) rows.emplace(key_of(fresh, row), row);
  const std::size_t kept = *fresh.find({"examined_mm2"}) + 1;
  Table table{measured.columns};
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const auto found = rows.find(key_of(counts, row));
    std::vector<Cell>& cells =
        table.rows.emplace_back(found == rows.end() ? std::vector<Cell>(table.columns.size())
                                                    : measured.rows[found->second]);
    for (std::size_t column = 0; column < kept; ++column)
      cells[column] = std::string(counts.text(row, column));
  }
  return table;
}

}  // namespace jetmatch
