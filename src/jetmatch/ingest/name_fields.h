#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace jetmatch {

// A number in a name, and the text around it in lower case.
struct NameField {
  // All of the name before it.
  std::string before;
  std::string digits;
  std::optional<int> number;
  // Whether no number of any kind follows it.
  bool last = false;

  // The letters just before it, with one separator between or none.
  [[nodiscard]] std::string word() const;
  [[nodiscard]] bool is_marked() const { return before.ends_with("_s"); }
};

// The numbers in a name that could count sections: not a channel's, a dye's or a magnification.
[[nodiscard]] std::vector<NameField> fields_of(const std::string& name);

// One field of each name; absent where a name lacks it.
struct FieldColumn {
  std::vector<std::optional<NameField>> fields;
  // How it was chosen, for the summary.
  std::string rule;

  [[nodiscard]] std::vector<std::optional<int>> numbers() const;
};

// `_sNNN`, or else the last number that differs between the names.
[[nodiscard]] FieldColumn likeliest_column(std::span<const std::string> names);
// The first number that differs between the names.
[[nodiscard]] FieldColumn leading_column(std::span<const std::string> names);

// How many different numbers there are.
[[nodiscard]] std::size_t distinct(std::span<const std::optional<int>> numbers);

}  // namespace jetmatch
