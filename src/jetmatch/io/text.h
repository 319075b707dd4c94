#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace jetmatch {

// Changes ASCII letters only.
[[nodiscard]] std::string lower_case(std::string_view text);

// Without spaces of any kind, the no-break one too, at either end.
[[nodiscard]] std::string_view trimmed(std::string_view text);

// The finite number that is the whole of `text`, with a decimal point, in any locale.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

// Whether a spreadsheet would run `text` instead of showing it, apostrophes before it aside.
[[nodiscard]] bool looks_like_formula(std::string_view text);

// A text file's bytes as UTF-8. A byte-order mark names the encoding; without one it is UTF-8, or
// Windows-1252 if it is not valid as that.
[[nodiscard]] std::string decoded_text(std::string_view bytes);

// A file name as valid UTF-8, which names on disk need not be.
[[nodiscard]] std::string valid_utf8(std::string_view text);

// The same for any letter case or kind of space, and for accents composed or, as on a Mac,
// separate.
[[nodiscard]] std::string folded(std::string_view text);

// The same for a name that a person typed for a group, with or without a full stop after it.
[[nodiscard]] std::string label_key(std::string_view text);

// The nearest plain ASCII: "é" gives "e", and what has no likeness gives "?".
[[nodiscard]] std::string to_ascii(std::string_view text);

[[nodiscard]] std::string base64(std::string_view bytes);

// The first few of `names`, and how many more there are.
[[nodiscard]] std::string some_of(std::span<const std::string> names);

// "1 section", "2 sections".
[[nodiscard]] std::string counted(std::size_t count, std::string_view noun);

}  // namespace jetmatch
