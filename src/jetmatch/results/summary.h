#pragma once

#include <string>
#include "jetmatch/study/brain.h"

namespace jetmatch {

// What `place` prints.
[[nodiscard]] std::string summary_of(const Brain& brain);

}  // namespace jetmatch
