#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/io/csv.h"

namespace jetmatch {

struct DesignRow {
  std::string brain;
  // An index into Design::groups.
  std::size_t group = 0;
  std::filesystem::path folder;
  // From 0, for a folder that holds several animals.
  std::optional<int> series;
};

// Which animals a study has, and in which groups.
struct Design {
  UserTable table;
  // In the order in which they first appear. Letter case does not tell them apart.
  std::vector<std::string> groups;
  // One for each of the table's.
  std::vector<DesignRow> rows;

  // A cell as a path, taken from the table's folder.
  [[nodiscard]] std::filesystem::path path_at(std::size_t row, std::size_t column) const;
  // For each row, whether `column` says right and not left. Throws if it says neither.
  [[nodiscard]] std::vector<bool> right_sides(const std::string& column) const;

  std::filesystem::path file;
};

// A table of brain, group and a folder, under the first of `folder_headings` that it has. Throws
// std::runtime_error if a cell of those is empty, or an animal or its folder is listed twice.
[[nodiscard]] Design read_design(const std::filesystem::path& path,
                                 const std::vector<std::string>& folder_headings);

}  // namespace jetmatch
