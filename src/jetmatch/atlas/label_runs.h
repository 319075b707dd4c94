#pragma once

#include <span>

#include "jetmatch/atlas/labels.h"

namespace jetmatch {

// Which of a row's runs holds the voxel at `ml`.
inline std::size_t run_holding(std::span<const LabelRun> runs, int ml) {
  // Bisection without branches, which a processor could not predict here.
  std::size_t found = 0;
  for (std::size_t count = runs.size(); count > 1; count -= count / 2)
    found += count / 2 * static_cast<std::size_t>(runs[found + count / 2 - 1].end <= ml);
  return found;
}

}  // namespace jetmatch
