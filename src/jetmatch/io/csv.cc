// Writing tables. Reading them is in user_table.cc.

#include "jetmatch/io/csv.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <fstream>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

void append(std::string&, std::monostate) {}

void append(std::string& csv, std::int64_t value) {
  std::array<char, 24> digits;
  csv.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

void append(std::string& csv, double value) {
  if (!std::isfinite(value)) return;
  // Left to choose, to_chars writes 100000 as 1e+05.
  const bool plain = value == 0 || (std::abs(value) >= 1e-5 && std::abs(value) < 1e15);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 48> digits;
  csv.append(digits.data(), std::to_chars(digits.begin(), digits.end(), value + 0.0, format).ptr);
}

void append(std::string& csv, const std::string& text) {
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string::npos;
  if (quoted) csv += '"';
  if (looks_like_formula(text)) csv += '\'';
  for (const char c : text) {
    if (c == '"') csv += c;
    csv += c;
  }
  if (quoted) csv += '"';
}

}  // namespace

void append_csv_row(std::string& csv, std::span<const Cell> row) {
  for (const Cell& cell : row) {
    if (&cell != row.data()) csv += ',';
    std::visit([&](const auto& value) { append(csv, value); }, cell);
  }
  csv += '\n';
}

std::string to_csv(const Table& table) {
  std::string csv;
  append_csv_row(csv, std::vector<Cell>(table.columns.begin(), table.columns.end()));
  for (const auto& row : table.rows) append_csv_row(csv, row);
  return csv;
}

void write_csv(const std::filesystem::path& path, const Table& table) {
  write_file(path, to_csv(table));
}

void refuse_to_replace_table(const std::filesystem::path& path, std::string_view our_column) {
  std::string header;
  std::getline(std::ifstream(path), header);
  if (!std::filesystem::exists(path) || header.find(our_column) != std::string::npos) return;
  throw std::runtime_error(fmt::format(
      "{} is not a result of ours, and would be replaced by one. Rename it, or give another --out.",
      path.string()));
}

Cell rounded(std::optional<double> value, int decimals) {
  if (!value || !std::isfinite(*value)) return {};
  double scale = 1;
  for (int i = 0; i < decimals; ++i) scale *= 10;
  return std::round(*value * scale) / scale;
}

}  // namespace jetmatch
