#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "jetmatch/base/run.h"

namespace jetmatch {

// Warns of each failure if anything succeeded, and throws the first otherwise.
inline std::size_t report_failures(const std::vector<std::string>& failures, bool any_done,
                                   Run& run) {
  for (std::size_t i = 0; i < failures.size(); ++i) {
    if (!any_done) throw std::runtime_error(failures[i]);
    if (i == 0 || failures[i] != failures[i - 1]) run.warn(failures[i]);
  }
  return failures.size();
}

}  // namespace jetmatch
