#include "jetmatch/io/text.h"

#include <glib.h>

#include <charconv>
#include <cmath>
#include <memory>

namespace jetmatch {
namespace {

std::string taken(gchar* text) {
  const std::unique_ptr<gchar, decltype(&g_free)> owned(text, g_free);
  return text == nullptr ? "" : text;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = g_ascii_tolower(c);
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreak = "\xc2\xa0";
  while (!text.empty() && (g_ascii_isspace(text.front()) || text.starts_with(kNoBreak))) {
    text.remove_prefix(text.starts_with(kNoBreak) ? 2 : 1);
  }
  while (!text.empty() && (g_ascii_isspace(text.back()) || text.ends_with(kNoBreak))) {
    text.remove_suffix(text.ends_with(kNoBreak) ? 2 : 1);
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

bool looks_like_formula(std::string_view text) {
  const std::size_t start = text.find_first_not_of("' \t\r\n");
  if (start == std::string_view::npos) return false;
  return std::string_view("=+-@").find(text[start]) != std::string_view::npos &&
         !parse_number(text);
}

std::string decoded_text(std::string_view bytes) {
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  if (g_utf8_validate_len(bytes.data(), bytes.size(), nullptr) != 0) return std::string(bytes);
  const bool wide = bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
  gsize length = 0;
  const std::unique_ptr<gchar, decltype(&g_free)> text(
      g_convert(bytes.data(), std::ssize(bytes), "UTF-8", wide ? "UTF-16" : "WINDOWS-1252", nullptr,
                &length, nullptr),
      g_free);
  return text ? std::string(text.get(), length) : valid_utf8(bytes);
}

std::string valid_utf8(std::string_view text) {
  return text.empty() ? "" : taken(g_utf8_make_valid(text.data(), std::ssize(text)));
}

std::string folded(std::string_view text) {
  const std::string same_case = taken(g_utf8_casefold(valid_utf8(text).c_str(), -1));
  return taken(g_utf8_normalize(same_case.c_str(), -1, G_NORMALIZE_NFKC));
}

std::string label_key(std::string_view text) {
  return folded(text.ends_with('.') ? trimmed(text.substr(0, text.size() - 1)) : text);
}

std::string to_ascii(std::string_view text) {
  const std::string composed =
      taken(g_utf8_normalize(valid_utf8(text).c_str(), -1, G_NORMALIZE_NFC));
  return taken(g_str_to_ascii(composed.c_str(), "C"));
}

std::string base64(std::string_view bytes) {
  return taken(g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()));
}

std::string some_of(std::span<const std::string> names) {
  constexpr std::size_t kShown = 4;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), kShown); ++i)
    text += (i > 0 ? ", " : "") + names[i];
  return names.size() > kShown ? text + " and " + std::to_string(names.size() - kShown) + " more"
                               : text;
}

std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count) + ' ' + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace jetmatch
