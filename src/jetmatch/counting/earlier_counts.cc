#include "jetmatch/counting/earlier_counts.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jetmatch/counting/total_tables.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/provenance.h"

namespace jetmatch {
namespace {

using Key = std::vector<std::string>;

// What tells each row from the others of its class.
std::vector<Key> keys_of(const UserTable& table) {
  std::vector<Key> keys(table.size());
  for (const char* name : {"file", "part", "series", "status", "region_id", "acronym", "side"}) {
    const std::optional<std::size_t> column = table.find({name});
    for (std::size_t row = 0; column && row < table.size(); ++row)
      keys[row].emplace_back(table.text(row, *column));
  }
  return keys;
}

// For each region at the top, how many sections show it.
std::map<Key, int> coverage_of(const UserTable& table) {
  std::map<Key, int> coverage;
  const auto count = [&](std::size_t row, const char* name) {
    return table.integer(row, *table.find({name})).value_or(0);
  };
  const std::vector<Key> keys = keys_of(table);
  const std::size_t parent = *table.find({"parent_id"});
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table.text(row, parent).empty())
      coverage[keys[row]] = count(row, "sections") + count(row, "sections_without_points");
  }
  return coverage;
}

std::runtime_error refusal(const OutputSet& output) {
  return std::runtime_error(fmt::format(
      "the counts in {} are of another placement, other images, other --regions or an earlier "
      "release, or were edited, and a measure cannot be added to them. Give --points again, or "
      "another --out.",
      (output.folder() / kRegionsFileName).string()));
}

Table with_earlier_counts(const Table& measured, const char* name, const OutputSet& output) {
  const std::filesystem::path path = output.folder() / name;
  const ResultsRecord& record = output.earlier();
  const auto recorded = record.find(name);
  if (recorded == record.end() || recorded->second.hash != hash_of_file(path))
    throw refusal(output);
  const UserTable counts = UserTable::read(path, {"region_id"});
  const UserTable fresh = UserTable::parse(to_csv(measured), name, {"region_id"});
  if (coverage_of(counts) != coverage_of(fresh)) throw refusal(output);

  std::map<Key, std::size_t> rows;
  for (Key& key : keys_of(fresh)) rows.emplace(std::move(key), rows.size());
  const std::vector<Key> keys = keys_of(counts);
  const std::size_t kept = *fresh.find({"examined_mm2"}) + 1;
  Table table{measured.columns};
  for (std::size_t row = 0; row < counts.size(); ++row) {
    const auto found = rows.find(keys[row]);
    std::vector<Cell>& cells =
        table.rows.emplace_back(found == rows.end() ? std::vector<Cell>(table.columns.size())
                                                    : measured.rows[found->second]);
    for (std::size_t column = 0; column < kept; ++column)
      cells[column] = std::string(counts.text(row, column));
  }
  return table;
}

}  // namespace

void write_with_earlier_counts(const RegionsResult& result, OutputSet& output) {
  const ResultsRecord& record = output.earlier();
  // Unlike the labels, the outlines do not state the pixel size, which may have been given once
  // only.
  const bool same_outlines = std::ranges::all_of(record, [&](const auto& entry) {
    return entry.second.command != "regions" || entry.first.parent_path() != "outlines" ||
           output.repeats(entry.first);
  });
  if (!same_outlines || !record.contains(kProvenanceFileName) ||
      read_provenance(output.folder() / kProvenanceFileName).regions !=
          provenance_of(result.survey.placed, result.choice).regions)
    throw refusal(output);
  const auto write = [&](const char* name, const Table& measured) {
    output.write(name, to_csv(with_earlier_counts(measured, name, output)));
  };
  write(kRegionsFileName, regions_table(result));
  write(kSectionRegionsFileName, section_regions_table(result));
  if (!result.choice.empty()) write(kAllRegionsFileName, all_regions_table(result));
}

}  // namespace jetmatch
