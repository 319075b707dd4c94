#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jetmatch {

// What follows the last slash.
[[nodiscard]] std::string base_name(const std::string& name);

// That without its image suffix.
[[nodiscard]] std::string stem_of(const std::string& name);

// The runs of letters and digits, in lower case.
[[nodiscard]] std::vector<std::string> words_of(std::string_view text);

[[nodiscard]] bool has_digit(std::string_view text);
[[nodiscard]] std::string without_digits(std::string text);

// Whether two names are of one kind and have different numbers, as "m1" and "M2" are.
[[nodiscard]] bool are_siblings(const std::string& a, const std::string& b);

// Nothing unless `digits` are just that, and too few to be a date or a serial number.
[[nodiscard]] std::optional<int> to_number(std::string digits);

}  // namespace jetmatch
