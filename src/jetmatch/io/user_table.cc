#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/csv.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
// Lines searched for the header.
constexpr std::size_t kLongestTitle = 100;

// Splits text into rows of trimmed cells with libcsv, a line at a time.
class Splitter {
 public:
  explicit Splitter(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
  }
  Splitter(const Splitter&) = delete;
  Splitter& operator=(const Splitter&) = delete;
  ~Splitter() { csv_free(&parser_); }

  // Whether `line` ends a row; one with an open quote does not.
  bool feed(std::string_view line) {
    if (ended_) count_ = 0;
    ended_ = false;
    if (count_ == 0 && !open_ && trimmed(line).empty()) return ended_ = true;
    csv_parse(&parser_, line.data(), line.size(), on_cell, on_row, this);
    csv_parse(&parser_, "\n", 1, on_cell, on_row, this);
    open_ = !ended_;
    return ended_;
  }

  [[nodiscard]] bool in_quotes() const { return open_; }
  [[nodiscard]] std::span<const std::string> cells() const { return {cells_.data(), count_}; }

 private:
  static void on_cell(void* bytes, std::size_t length, void* context) {
    auto& self = *static_cast<Splitter*>(context);
    std::string_view cell = trimmed({static_cast<const char*>(bytes), length});
    if (cell.starts_with('\'') && looks_like_formula(cell)) cell.remove_prefix(1);
    if (self.count_ == self.cells_.size()) self.cells_.emplace_back();
    self.cells_[self.count_++] = cell;
  }
  static void on_row(int, void* context) { static_cast<Splitter*>(context)->ended_ = true; }

  csv_parser parser_{};
  std::vector<std::string> cells_;
  std::size_t count_ = 0;
  bool ended_ = true;
  bool open_ = false;
};

std::string_view take_line(std::string_view& text) {
  std::size_t end = 0;
  while (end < text.size() && text[end] != '\n' && text[end] != '\r') ++end;
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
  return line;
}

struct Header {
  std::size_t matches = 0;
  char separator = ',';
  std::vector<std::string> columns;
  std::size_t line = 0;
  std::string_view rest;
};

Header find_header(std::string_view text, const std::vector<std::string>& expected) {
  std::set<std::string> keys;
  for (const std::string& heading : expected) keys.insert(column_key(heading));
  Header best;
  for (std::size_t line = 1; line <= kLongestTitle && !text.empty(); ++line) {
    const std::string_view candidate = take_line(text);
    for (const char separator : kSeparators) {
      Splitter splitter(separator);
      if (!splitter.feed(candidate)) continue;
      std::set<std::string> found;
      for (const std::string& cell : splitter.cells()) {
        if (std::string key = column_key(cell); keys.contains(key)) found.insert(std::move(key));
      }
      const auto cells = splitter.cells();
      const bool splits_more = line == best.line && cells.size() > best.columns.size();
      if (found.size() > best.matches || (found.size() == best.matches && splits_more)) {
        best = {found.size(), separator, {cells.begin(), cells.end()}, line, text};
      }
    }
  }
  return best;
}

std::runtime_error no_header(const std::string& name, std::string_view text,
                             const std::vector<std::string>& expected) {
  constexpr std::size_t kShown = 100;
  text = trimmed(text);
  if (text.empty()) return std::runtime_error(name + " is empty.");
  if (text.starts_with('{') || text.starts_with('[') || text.starts_with('<')) {
    return std::runtime_error(fmt::format("{} is {}, and not a table. Export it as CSV.", name,
                                          text.starts_with('<') ? "XML" : "JSON or GeoJSON"));
  }
  return std::runtime_error(fmt::format(
      "{} has no header line with a column that is known, such as: {}. It starts with \"{}\".",
      name, fmt::join(std::span(expected).first(std::min<std::size_t>(expected.size(), 4)), ", "),
      valid_utf8(take_line(text).substr(0, kShown))));
}

bool is_missing(std::string_view cell) {
  const std::string word = lower_case(cell);
  return word.empty() || word == "na" || word == "n/a" || word == "#n/a" || word == "nan" ||
         word == "null" || word == "none" || word == "-";
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

// Whether `mark` parts the digits of `whole` in threes, as in 12,345.
bool in_thousands(std::string_view whole, char mark) {
  if (whole.starts_with('-') || whole.starts_with('+')) whole.remove_prefix(1);
  if (whole.size() < 5 || whole.size() % 4 == 0 || whole[0] == '0') return false;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool digit = whole[i] >= '0' && whole[i] <= '9';
    if ((whole.size() - i) % 4 == 0 ? whole[i] != mark : !digit) return false;
  }
  return true;
}

// `text` as a number whose decimal mark is `decimal`, and whose thousands may be marked.
std::optional<double> parse_with(std::string text, char decimal) {
  const std::string whole = text.substr(0, text.find(decimal));
  for (const char mark : {decimal == '.' ? ',' : '.', ' ', '\''}) {
    if (in_thousands(whole, mark)) std::erase(text, mark);
  }
  if (decimal == ',' && text.find('.') != std::string::npos) return std::nullopt;
  std::ranges::replace(text, decimal, '.');
  return parse_number(text);
}

std::string in_ascii(std::string_view number) {
  std::string text = replaced(number, "\u2212", "-");
  for (const char* space : {"\u00a0", "\u202f", "\u2009"}) text = replaced(text, space, " ");
  return replaced(text, "\u2019", "'");
}

// The decimal mark that the table's cells show it to use, or 0 if they show none or both.
char decimal_mark(std::string_view cells, std::span<const std::size_t> ends) {
  // Enough cells to tell, however long the table.
  constexpr std::size_t kSample = 20'000;
  bool point = false;
  bool comma = false;
  std::size_t start = 0;
  for (const std::size_t end : ends.first(std::min(ends.size(), kSample))) {
    const std::string cell = in_ascii(cells.substr(start, end - start));
    start = end;
    const bool with_point = parse_with(cell, '.').has_value();
    const bool with_comma = parse_with(cell, ',').has_value();
    point |= with_point && !with_comma;
    comma |= with_comma && !with_point;
  }
  return point == comma ? '\0' : (point ? '.' : ',');
}

}  // namespace

std::string column_key(std::string_view heading) {
  std::string key = replaced(replaced(lower_case(heading), "µ", "u"), "μ", "u");
  key = replaced(replaced(replaced(key, "Μ", "u"), "°", "deg"), "\u00a0", "");
  std::erase_if(key, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
  return key;
}

UserTable UserTable::read(const std::filesystem::path& path,
                          const std::vector<std::string>& expected) {
  return parse(read_file(path), path.string(), expected);
}

UserTable UserTable::parse(std::string_view bytes, std::string name,
                           const std::vector<std::string>& expected) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xd0\xcf\x11\xe0")) {
    throw std::runtime_error(fmt::format("{} is a workbook. Save the sheet as CSV.", name));
  }
  const std::string text = decoded_text(bytes);
  Header header = find_header(text, expected);
  if (header.matches == 0) {
    throw no_header(name, text, expected);
  }
  UserTable table;
  table.name_ = std::move(name);
  table.columns_ = std::move(header.columns);
  table.cells_.reserve(header.rest.size());

  const std::size_t width = table.columns_.size();
  // A blank heading at the end is a column only if there is something under it.
  std::size_t named = width;
  while (table.columns_[named - 1].empty()) --named;
  std::size_t used = named;
  Splitter splitter(header.separator);
  std::size_t first_line = 0;
  for (std::size_t line = header.line + 1; !header.rest.empty(); ++line) {
    if (!splitter.in_quotes()) first_line = line;
    if (!splitter.feed(take_line(header.rest))) continue;
    auto cells = splitter.cells();
    while (!cells.empty() && cells.back().empty()) cells = cells.first(cells.size() - 1);
    // Tables joined end to end repeat their header.
    if (cells.empty() || std::ranges::equal(cells, std::span(table.columns_).first(named)))
      continue;
    if (cells.size() == 1 && width > 1 && cells[0].starts_with('#')) continue;
    if (cells.size() > width) {
      throw std::runtime_error(fmt::format(
          "{}, line {}: it has {} cells, but the header has {}. Put quotes around any cell that "
          "holds \"{}\".",
          table.name_, first_line, cells.size(), width, header.separator));
    }
    for (std::size_t column = 0; column < width; ++column) {
      if (column < cells.size()) table.cells_ += cells[column];
      table.ends_.push_back(table.cells_.size());
    }
    table.lines_.push_back(first_line);
    used = std::max(used, cells.size());
  }
  if (splitter.in_quotes()) {
    throw std::runtime_error(
        fmt::format("{}, line {}: a quote opens and never closes.", table.name_, first_line));
  }
  table.columns_.resize(used);
  table.stride_ = width;
  table.decimal_ = decimal_mark(table.cells_, table.ends_);
  // Those who write 1.234 for a thousand and more also separate cells with semicolons.
  table.point_is_decimal_ =
      table.decimal_ == '.' || (table.decimal_ == '\0' && header.separator != ';');
  return table;
}

std::filesystem::path path_in_table(const std::filesystem::path& table, std::string cell) {
  std::error_code ignored;
  if (!std::filesystem::exists(table.parent_path() / cell, ignored))
    std::ranges::replace(cell, '\\', '/');
  return table.parent_path() / cell;
}

std::size_t UserTable::need(const std::vector<std::string>& headings) const {
  if (const auto column = find(headings)) return *column;
  throw std::runtime_error(fmt::format("{} has no column \"{}\"; it has {}.", name_, headings[0],
                                       fmt::join(columns_, ", ")));
}

std::optional<std::size_t> UserTable::find(const std::vector<std::string>& headings) const {
  for (const std::string& heading : headings) {
    const auto matches = [key = column_key(heading)](const std::string& column) {
      return column_key(column) == key;
    };
    const auto found = std::ranges::find_if(columns_, matches);
    if (found == columns_.end()) continue;
    if (std::any_of(found + 1, columns_.end(), matches)) {
      throw std::runtime_error(
          fmt::format("{} has two columns called \"{}\". Remove or rename one.", name_, *found));
    }
    return found - columns_.begin();
  }
  return std::nullopt;
}

std::string_view UserTable::text(std::size_t row, std::size_t column) const {
  const std::size_t index = row * stride_ + column;
  const std::size_t start = index == 0 ? 0 : ends_[index - 1];
  return std::string_view(cells_).substr(start, ends_[index] - start);
}

std::optional<double> UserTable::number(std::size_t row, std::size_t column) const {
  const std::string_view cell = text(row, column);
  if (point_is_decimal_) {
    if (const auto plain = parse_number(cell)) return plain;
  }
  if (is_missing(cell)) return std::nullopt;
  const std::string ascii = in_ascii(cell);
  const auto with_point = parse_with(ascii, '.');
  const auto with_comma = parse_with(ascii, ',');
  if (with_point && with_comma && *with_point != *with_comma) {
    if (decimal_ != '\0') return decimal_ == '.' ? with_point : with_comma;
    throw std::runtime_error(
        fmt::format("{}: {} \"{}\" could be {} or {}. Write it as one of those.", where(row),
                    columns_[column], cell, *with_point, *with_comma));
  }
  if (with_point || with_comma) return with_point ? with_point : with_comma;
  throw std::runtime_error(
      fmt::format("{}: {} is \"{}\", which is not a number.", where(row), columns_[column], cell));
}

std::optional<int> UserTable::integer(std::size_t row, std::size_t column) const {
  const std::optional<double> value = number(row, column);
  if (!value) return std::nullopt;
  if (*value != std::round(*value) || std::abs(*value) > 1e9) {
    throw std::runtime_error(
        fmt::format("{}: {} is \"{}\"; it must be a whole number of at most 9 digits.", where(row),
                    columns_[column], text(row, column)));
  }
  return static_cast<int>(*value);
}

std::string UserTable::where(std::size_t row) const {
  return fmt::format("{}, line {}", name_, lines_[row]);
}

}  // namespace jetmatch
