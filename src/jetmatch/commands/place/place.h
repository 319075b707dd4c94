#pragma once

#include <vector>
#include "jetmatch/commands/command.h"
#include "jetmatch/editor/review.h"
#include "jetmatch/results/brain_folder.h"
#include "jetmatch/results/sections_table.h"
#include "jetmatch/results/summary.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

using PlaceResult = Brain;

// Finds where each section lies in the atlas. An input that cannot be placed becomes a failed row.
[[nodiscard]] Brain place(const PlaceOptions& options, Run& run);

// Places one section again, as its correction now says, and leaves the others as they are.
void refit(Brain& brain, std::size_t section, Run& run);

// Every flag but --out.
[[nodiscard]] std::vector<Flag> flags_of(PlaceOptions& options);
[[nodiscard]] std::vector<Flag> flags_of(ReviewOptions& options);

}  // namespace jetmatch
