#include "jetmatch/io/design_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "jetmatch/io/folder_walk.h"
#include "jetmatch/io/text.h"

namespace jetmatch {

namespace fs = std::filesystem;

fs::path Design::path_at(std::size_t row, std::size_t column) const {
  return path_in_table(file, std::string(table.text(row, column)));
}

std::vector<bool> Design::right_sides(const std::string& column) const {
  const std::size_t sides = table.need({column});
  std::vector<bool> right;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const std::string side = lower_case(table.text(row, sides));
    right.push_back(side == "right" || side == "r");
    if (right.back() || side == "left" || side == "l") continue;
    throw std::runtime_error(fmt::format("{}: {} is \"{}\"; it must be left or right.",
                                         table.where(row), column, table.text(row, sides)));
  }
  return right;
}

Design read_design(const fs::path& path, const std::vector<std::string>& folder_headings) {
  const std::vector<std::string> brain_headings{"brain", "animal", "subject", "mouse", "rat"};
  const std::vector<std::string> group_headings{"group", "condition", "treatment"};
  std::vector<std::string> expected{"brain", "group"};
  for (const auto* headings : {&folder_headings, &brain_headings, &group_headings})
    expected.insert(expected.end(), headings->begin(), headings->end());
  Design design{.table = UserTable::read(path, expected), .file = path};
  const UserTable& table = design.table;
  const std::size_t brains = table.need(brain_headings);
  const std::size_t groups = table.need(group_headings);
  const std::size_t folders = table.need(folder_headings);
  const std::optional<std::size_t> series = table.find({"series"});
  if (table.size() == 0) throw std::runtime_error(path.string() + " lists no brain.");

  std::map<std::string, std::size_t> group_by_name;
  std::map<std::string, std::size_t> by_name;
  std::map<std::pair<fs::path, int>, std::size_t> by_folder;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const auto refuse = [&](const std::string& cause) {
      throw std::runtime_error(fmt::format("{}: {}.", table.where(i), cause));
    };
    for (const std::size_t column : {brains, groups, folders}) {
      if (table.text(i, column).empty()) refuse(table.columns()[column] + " is empty");
    }
    const auto [group, is_new] =
        group_by_name.try_emplace(label_key(table.text(i, groups)), design.groups.size());
    if (is_new) design.groups.emplace_back(table.text(i, groups));
    DesignRow& row = design.rows.emplace_back(
        DesignRow{std::string(table.text(i, brains)), group->second, design.path_at(i, folders)});
    if (const auto number = series ? table.integer(i, *series) : std::nullopt) {
      if (*number < 1) refuse("series are counted from 1");
      row.series = *number - 1;
    }
    if (!by_name.try_emplace(folded(row.brain), i).second)
      refuse(row.brain + " is listed twice. Each animal has one row");
    const auto [first, is_first] =
        by_folder.try_emplace({real_path(row.folder / ""), row.series.value_or(0)}, i);
    if (!is_first) {
      refuse(fmt::format("{} has the same {} as {}, so one animal would count twice", row.brain,
                         table.columns()[folders], design.rows[first->second].brain));
    }
  }
  return design;
}

}  // namespace jetmatch
