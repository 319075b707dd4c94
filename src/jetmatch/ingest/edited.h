#pragma once

#include <vector>

#include "jetmatch/image/slide.h"
#include "jetmatch/study/edit.h"

namespace jetmatch {

// How a person's edits bear on the reading of a picture.

// From the word of --slide-order. Throws std::invalid_argument for any other.
[[nodiscard]] SlideOrder slide_order_of(const std::string& word);

[[nodiscard]] Plot plot_of(const Section& section);
// Gives a section its box and claim.
void settle_on(const Plot& plot, Section& section);

// Whether the sections of `edit` must stand in place of those that were found on its picture:
// a person drew them, or worked on one that was not found again.
[[nodiscard]] bool overrules(const Edit& edit, const Slide& found);

// Adds what `edit`, which may be null, says of a section to what the run's files have said of it.
// The edit prevails, unless the files have changed their word on this section since it was made.
void take_statements(const Edit* edit, Section& section);

// Whether the same fit follows from what is said of each. Numbers and acceptance do not count.
[[nodiscard]] bool say_the_same(Section a, Section b);

}  // namespace jetmatch
