#include "jetmatch/ingest/words.h"

#include <algorithm>
#include <cctype>

#include "jetmatch/io/csv.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr std::size_t kMostDigits = 7;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string without_leading_zeros(const std::string& text) {
  std::string result;
  for (const char c : text) {
    const bool lone_zero =
        result.ends_with('0') && (result.size() == 1 || !is_digit(result.end()[-2]));
    if (is_digit(c) && lone_zero) result.pop_back();
    result += c;
  }
  return result;
}

}  // namespace

std::string base_name(const std::string& name) { return name.substr(name.rfind('/') + 1); }

std::string stem_of(const std::string& name) { return without_image_suffix(base_name(name)); }

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const unsigned char c : lower_case(text)) {
    if (c >= 128 || std::isalnum(c) != 0) {
      words.back() += static_cast<char>(c);
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

std::string without_digits(std::string text) {
  std::erase_if(text, is_digit);
  return text;
}

bool are_siblings(const std::string& a, const std::string& b) {
  const std::string first = column_key(without_leading_zeros(a));
  const std::string second = column_key(without_leading_zeros(b));
  return first != second && has_digit(first) && has_digit(second) &&
         without_digits(first) == without_digits(second);
}

std::optional<int> to_number(std::string digits) {
  digits = without_leading_zeros(digits);
  if (digits.empty() || digits.size() > kMostDigits || !std::ranges::all_of(digits, is_digit)) {
    return std::nullopt;
  }
  return std::stoi(digits);
}

}  // namespace jetmatch
