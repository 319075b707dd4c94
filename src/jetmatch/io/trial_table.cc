#include "jetmatch/io/trial_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "jetmatch/io/csv.h"

namespace jetmatch {

TrialTable read_trials(const std::filesystem::path& path, const std::string& by) {
  const UserTable table = UserTable::read(path, {"a", "b"});
  TrialTable trials;
  trials.table.columns = table.columns();
  trials.a = table.need({"a"});
  trials.b = table.need({"b"});
  trials.condition = by.empty() ? table.find({"condition"}) : table.need({by});
  if (std::ranges::any_of(table.columns(), [](const auto& name) { return name == "score"; })) {
    throw std::runtime_error(fmt::format(
        "{} has a column score already, and the result adds one. Rename it.", path.string()));
  }
  if (table.size() == 0) throw std::runtime_error(path.string() + " lists no trial.");
  for (std::size_t row = 0; row < table.size(); ++row) {
    std::vector<Cell>& cells = trials.table.rows.emplace_back();
    for (std::size_t column = 0; column < table.columns().size(); ++column) {
      cells.emplace_back(std::string(table.text(row, column)));
    }
    trials.places.push_back(table.where(row));
  }
  return trials;
}

}  // namespace jetmatch
