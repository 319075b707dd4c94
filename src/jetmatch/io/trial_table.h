#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/io/table.h"

namespace jetmatch {

// A user's list of trials, each of two images.
struct TrialTable {
  // Every cell is text, as it was written.
  Table table;
  // Columns.
  std::size_t a = 0;
  std::size_t b = 0;
  std::optional<std::size_t> condition;
  // For each row, "trials.csv, line 12".
  std::vector<std::string> places;

  [[nodiscard]] const std::string& text(std::size_t row, std::size_t column) const {
    return std::get<std::string>(table.rows[row][column]);
  }
};

// `by` names the column of conditions; if it is empty, any column "condition" serves.
[[nodiscard]] TrialTable read_trials(const std::filesystem::path& path, const std::string& by);

}  // namespace jetmatch
