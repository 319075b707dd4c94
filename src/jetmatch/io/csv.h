#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/io/table.h"

namespace jetmatch {

// Comma-separated UTF-8 with a header. A double gets the fewest digits that read back exactly, so
// round it first; one that is not finite is left empty. Text that a spreadsheet would run as a
// formula gets a leading apostrophe, which UserTable takes off again.
[[nodiscard]] std::string to_csv(const Table& table);
// Adds one line, for a table too long to hold as cells.
void append_csv_row(std::string& csv, std::span<const Cell> row);
// Atomically.
void write_csv(const std::filesystem::path& path, const Table& table);

// For names that people give their own tables. Throws std::runtime_error if `path` is a file whose
// header lacks `our_column`.
void refuse_to_replace_table(const std::filesystem::path& path, std::string_view our_column);

// `value` to so many decimal places, or an empty cell.
[[nodiscard]] Cell rounded(std::optional<double> value, int decimals);

// A heading with case, spaces and punctuation taken out and any micro sign as "u":
// "Centroid X µm" gives "centroidxum", and "depth_um" gives "depthum".
[[nodiscard]] std::string column_key(std::string_view heading);

// A table as a person or another program saved it: separated by commas, semicolons, tabs or bars,
// in UTF-8, UTF-16 or Windows-1252, with decimal points or commas. Empty rows are dropped and
// cells are trimmed. Errors are std::runtime_error and name the file and the line.
class UserTable {
 public:
  // The header is the line that holds most of the `expected` headings, compared by column_key;
  // lines above it are a title. Throws if no line holds any.
  [[nodiscard]] static UserTable read(const std::filesystem::path& path,
                                      const std::vector<std::string>& expected);
  // `name` stands for the file in messages.
  [[nodiscard]] static UserTable parse(std::string_view bytes, std::string name,
                                       const std::vector<std::string>& expected);

  // As the user wrote them.
  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  // The column of the first of `headings` that the table has. Throws if it has that one twice.
  [[nodiscard]] std::optional<std::size_t> find(const std::vector<std::string>& headings) const;
  // The same, and throws if it has none of them.
  [[nodiscard]] std::size_t need(const std::vector<std::string>& headings) const;

  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;
  // Nothing for an empty cell, NA or NaN. Throws for anything else that is not a finite number.
  [[nodiscard]] std::optional<double> number(std::size_t row, std::size_t column) const;
  // The same, and throws for a fraction.
  [[nodiscard]] std::optional<int> integer(std::size_t row, std::size_t column) const;
  // "cells.csv, line 12", to start a message with.
  [[nodiscard]] std::string where(std::size_t row) const;

 private:
  std::string name_;
  // What the cells show the decimal mark to be, or 0.
  char decimal_ = 0;
  bool point_is_decimal_ = true;
  std::vector<std::string> columns_;
  // Every cell, end to end, and where each stops.
  std::string cells_;
  std::vector<std::size_t> ends_;
  std::size_t stride_ = 0;
  std::vector<std::size_t> lines_;
};

// The file or folder that a cell of `table` names, in the manner of Unix or of Windows.
[[nodiscard]] std::filesystem::path path_in_table(const std::filesystem::path& table,
                                                  std::string cell);

}  // namespace jetmatch
