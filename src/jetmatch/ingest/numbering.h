#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace jetmatch {

struct Numbering {
  // One for each name; absent where the name holds none.
  std::vector<std::optional<int>> numbers;
  // Whether the numbers can order the series: most names have one, and few share theirs.
  bool usable = false;
  // Whether they are the numbers of slides, which order sections only if each holds several.
  bool of_slides = false;
  // A sentence for the summary, on how the names were read or why they give no order.
  std::string explanation;
  // Names that share a number or have none, in a series that is otherwise usable.
  std::vector<std::string> warnings;
};

// Section numbers of one series, by the rules in docs/inputs.md. `pattern` (--number-pattern)
// replaces them with a regular expression whose first group, or whole match, is the number. Throws
// if it is invalid or fits no name.
[[nodiscard]] Numbering number_sections(std::span<const std::string> names,
                                        const std::string& pattern = {});

// The number of each slide's first section, given how many each holds, or 0 if that is not known.
// The count runs on from slide to slide, and one that is missing or unknown counts as usual.
// `slides` is the numbering of their `names`.
[[nodiscard]] std::vector<int> first_numbers(std::span<const std::string> names,
                                             const Numbering& slides, std::span<const int> counts);

// The median of those counts that are known, or 1.
[[nodiscard]] int usual_count(std::span<const int> counts);

// For each name of one folder, its series from 0. There are several if the names are of different
// animals, or the same section numbers come again under another name.
[[nodiscard]] std::vector<int> series_by_name(std::span<const std::string> names);

}  // namespace jetmatch
