#include "jetmatch/ingest/name_fields.h"

#include <algorithm>
#include <set>

#include "jetmatch/ingest/words.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr const char* kDigits = "0123456789";
constexpr const char* kLetters = "abcdefghijklmnopqrstuvwxyz";

std::size_t present(const FieldColumn& column) {
  return std::ranges::count_if(column.fields,
                               [](const auto& field) { return field && field->number; });
}

// The first column from one end whose numbers differ, or that few names have.
FieldColumn first_to_differ(std::span<const std::string> names, bool from_end) {
  std::vector<std::vector<NameField>> fields;
  for (const std::string& name : names) fields.push_back(fields_of(name));
  for (std::size_t i = 0;; ++i) {
    FieldColumn column{{},
                       from_end ? (i == 0 ? "the last number in each name"
                                          : "the last number that differs between the names")
                                : "the first number that differs between the names"};
    for (const std::vector<NameField>& own : fields) {
      column.fields.emplace_back();
      if (i < own.size()) column.fields.back() = own[from_end ? own.size() - 1 - i : i];
    }
    if (present(column) < 2 || distinct(column.numbers()) > 1) return column;
  }
}

}  // namespace

std::string NameField::word() const {
  std::string text = before;
  if (text.ends_with('_') || text.ends_with('-') || text.ends_with(' ')) text.pop_back();
  return text.substr(text.find_last_not_of(kLetters) + 1);
}

std::vector<NameField> fields_of(const std::string& name) {
  static const std::set<std::string> kBefore{"ch", "chan", "channel", "cy", "af", "alexa"};
  static const std::set<std::string> kAfter{"x", "um", "bit", "nm", "dpi"};
  const std::string stem = lower_case(stem_of(name));
  std::vector<NameField> fields;
  for (std::size_t at = 0; (at = stem.find_first_of(kDigits, at)) != std::string::npos;) {
    const std::size_t end = std::min(stem.find_first_not_of(kDigits, at), stem.size());
    const std::string digits = stem.substr(at, end - at);
    const NameField field{stem.substr(0, at), digits, to_number(digits),
                          stem.find_first_of(kDigits, end) == std::string::npos};
    const std::string after = stem.substr(end, stem.find_first_not_of(kLetters, end) - end);
    if (field.is_marked() || !(kBefore.contains(field.word()) || kAfter.contains(after))) {
      fields.push_back(field);
    }
    at = end;
  }
  return fields;
}

std::vector<std::optional<int>> FieldColumn::numbers() const {
  std::vector<std::optional<int>> result;
  for (const auto& field : fields) result.push_back(field ? field->number : std::nullopt);
  return result;
}

FieldColumn likeliest_column(std::span<const std::string> names) {
  FieldColumn marked{{}, "_sNNN in the names"};
  for (const std::string& name : names) {
    marked.fields.emplace_back();
    for (const NameField& field : fields_of(name)) {
      if (field.is_marked()) marked.fields.back() = field;
    }
  }
  const bool one_throughout = names.size() > 2 && distinct(marked.numbers()) == 1;
  return 2 * present(marked) >= names.size() && !one_throughout ? marked
                                                                : first_to_differ(names, true);
}

FieldColumn leading_column(std::span<const std::string> names) {
  return first_to_differ(names, false);
}

std::size_t distinct(std::span<const std::optional<int>> numbers) {
  std::set<std::optional<int>> values(numbers.begin(), numbers.end());
  values.erase(std::nullopt);
  return values.size();
}

}  // namespace jetmatch
