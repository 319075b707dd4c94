#pragma once

#include "jetmatch/io/table.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

// As in sections.csv.
[[nodiscard]] Table sections_table(const Brain& brain);

}  // namespace jetmatch
