#include "jetmatch/io/corrections.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <stdexcept>

#include "jetmatch/base/run.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// A steeper cut is nearer to another cutting plane.
constexpr double kSteepestTiltDeg = 45;

// Each column's name, and the others that people give it.
const std::map<std::string, std::vector<std::string>> kColumns{
    {"file", {"file", "file name", "filenames", "image", "image name"}},
    {"part", {"part"}},
    {"nr", {"nr", "number", "section number"}},
    {"exclude", {"exclude", "excluded"}},
    {"accept", {"accept", "accepted"}},
    {"mirrored", {"mirrored", "mirror", "flip", "flipped"}},
    {"hemisphere", {"hemisphere", "side"}},
    {"depth_um", {"depth_um"}},
    {"bregma_mm", {"bregma_mm"}},
    {"tilt_ml_deg", {"tilt_ml_deg", "tilt_ml"}},
    {"tilt_dv_deg", {"tilt_dv_deg", "tilt_dv"}},
    {"rotation_deg", {"rotation_deg", "rotation"}},
};

template <class Visit>
void for_each_field(Correction& a, const Correction& b, const Visit& visit) {
  for_each_correctable([&](const char* column, auto field) { visit(column, a.*field, b.*field); });
}

class Row {
 public:
  Row(const UserTable& table, const std::map<std::string, std::size_t>& columns, std::size_t row)
      : table_(table), columns_(columns), row_(row) {}

  [[nodiscard]] std::string text(const std::string& column) const {
    return columns_.contains(column) ? std::string(table_.text(row_, columns_.at(column))) : "";
  }

  [[nodiscard]] std::optional<int> integer(const std::string& column, int least) const {
    if (!columns_.contains(column)) return std::nullopt;
    const auto value = table_.integer(row_, columns_.at(column));
    if (value && *value < least) refuse(column, fmt::format("{} or more", least));
    return value;
  }

  [[nodiscard]] std::optional<double> number(const std::string& column, double largest) const {
    if (!columns_.contains(column)) return std::nullopt;
    const auto value = table_.number(row_, columns_.at(column));
    if (value && std::abs(*value) > largest) {
      refuse(column, fmt::format("between -{0} and {0}", largest));
    }
    return value;
  }

  [[nodiscard]] std::optional<bool> yes_or_no(const std::string& column) const {
    constexpr std::array kYes{"yes",  "y",    "true",      "t",  "x",
                              "wahr", "vrai", "verdadero", "ja", "oui"};
    constexpr std::array kNo{"no", "n", "false", "f", "falsch", "faux", "falso", "nein", "non"};
    const std::string word = lower_case(text(column));
    if (is_blank(word)) return std::nullopt;
    if (std::ranges::count(kYes, word) > 0 || word == "1,0" || parse_number(word) == 1) return true;
    if (std::ranges::count(kNo, word) > 0 || word == "0,0" || parse_number(word) == 0) return false;
    refuse(column, "yes, no or empty");
  }

  [[nodiscard]] std::optional<std::string> hemisphere() const {
    const std::string word = lower_case(text("hemisphere"));
    if (is_blank(word)) return std::nullopt;
    if (word == "left" || word == "l") return "left";
    if (word == "right" || word == "r") return "right";
    if (word == "whole" || word == "both") return "whole";
    refuse("hemisphere", "left, right, whole or empty");
  }

 private:
  static bool is_blank(std::string_view word) {
    return word.empty() || word == "na" || word == "n/a" || word == "nan" || word == "-";
  }

  [[noreturn]] void refuse(const std::string& column, std::string_view rule) const {
    throw std::runtime_error(fmt::format("{}: {} is \"{}\"; it must be {}.", table_.where(row_),
                                         column, text(column), rule));
  }

  const UserTable& table_;
  const std::map<std::string, std::size_t>& columns_;
  std::size_t row_;
};

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j < row.size(); ++j) row[j] = j;
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t changed = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({changed, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// Columns of notes are welcome, but a misspelt one of ours would drop a correction unnoticed.
void refuse_near_miss(const std::string& heading, const std::map<std::string, std::size_t>& found,
                      const std::filesystem::path& path) {
  const std::string key = column_key(heading);
  if (key == "depthsdum") return;
  for (const auto& [name, spellings] : kColumns) {
    if (found.contains(name) || name.size() < 5) continue;
    const std::string ours = column_key(name);
    if (key.starts_with(ours.substr(0, 5)) || edit_distance(key, ours) <= 2) {
      throw std::runtime_error(fmt::format(
          "{} has a column \"{}\". If that means {}, call it so; if not, give it another name.",
          path.string(), heading, name));
    }
  }
}

std::map<std::string, std::size_t> find_columns(const UserTable& table,
                                                const std::filesystem::path& path) {
  std::map<std::string, std::size_t> found;
  std::vector<bool> used(table.columns().size());
  for (const auto& [name, spellings] : kColumns) {
    if (const auto column = table.find(spellings)) used[found[name] = *column] = true;
  }
  for (std::size_t column = 0; column < used.size(); ++column) {
    if (!used[column]) refuse_near_miss(table.columns()[column], found, path);
  }
  if (!found.contains("file") || found.size() == 1 + found.count("part")) {
    throw std::runtime_error(
        fmt::format("{} has the columns {}. It needs file, and any of nr, exclude, accept, "
                    "mirrored, hemisphere, "
                    "depth_um, bregma_mm, tilt_ml_deg, tilt_dv_deg and rotation_deg.",
                    path.string(), fmt::join(table.columns(), ", ")));
  }
  return found;
}

}  // namespace

std::vector<Correction> read_corrections(const std::filesystem::path& path,
                                         const InputFinder& find_input) {
  std::vector<std::string> expected{"file", "depth_um", "exclude", "mirrored"};
  for (const auto& [name, spellings] : kColumns) {
    expected.insert(expected.end(), spellings.begin(), spellings.end());
  }
  const UserTable table = UserTable::read(path, expected);
  const std::map<std::string, std::size_t> columns = find_columns(table, path);

  std::vector<Correction> corrections;
  std::map<std::pair<std::string, std::optional<int>>, std::size_t> seen;
  for (std::size_t i = 0; i < table.size(); ++i) {
    const Row row(table, columns, i);
    Correction next{.file = row.text("file"),
                    .part = row.integer("part", 1),
                    .nr = row.integer("nr", 0),
                    .exclude = row.yes_or_no("exclude"),
                    .accept = row.yes_or_no("accept"),
                    .mirrored = row.yes_or_no("mirrored"),
                    .hemisphere = row.hemisphere(),
                    .depth_um = row.number("depth_um", 1e6),
                    .bregma_mm = row.number("bregma_mm", 1e3),
                    .tilt_ml_deg = row.number("tilt_ml_deg", kSteepestTiltDeg),
                    .tilt_dv_deg = row.number("tilt_dv_deg", kSteepestTiltDeg),
                    .rotation_deg = row.number("rotation_deg", 360),
                    .where = table.where(i)};
    bool says_something = false;
    for_each_field(next, next, [&](auto, auto& value, auto&) { says_something |= !!value; });
    if (!says_something) continue;
    if (const auto failure = failure_of([&] { next.file = find_input(next.file); })) {
      throw std::runtime_error(next.where + ": " + *failure);
    }
    const auto [earlier, is_new] = seen.try_emplace({next.file, next.part}, corrections.size());
    if (is_new) {
      corrections.push_back(std::move(next));
      continue;
    }
    Correction& first = corrections[earlier->second];
    for_each_field(first, next, [&](const char* column, auto& kept, const auto& added) {
      if (kept && added && kept != added) {
        throw std::runtime_error(fmt::format("{}: {} of {} contradicts {}. Keep one of the two.",
                                             next.where, column, next.file, first.where));
      }
      if (added) kept = added;
    });
  }
  return corrections;
}

Correction correction_for(std::span<const Correction> corrections, const std::string& file,
                          int part) {
  Correction result{.file = file, .part = part};
  for (const std::optional<int> wanted : {std::optional<int>(), std::optional(part)}) {
    for (const Correction& correction : corrections) {
      if (correction.part != wanted || correction.file != file) continue;
      result.where = correction.where;
      for_each_field(result, correction, [](auto, auto& kept, const auto& added) {
        if (added) kept = added;
      });
    }
  }
  return result;
}

}  // namespace jetmatch
