#pragma once

#include "jetmatch/counting/regions.h"

namespace jetmatch {

// Adds to the result's tables the cells of --detect, and the objects of --masks.
void add_found_cells(RegionsResult& result, const ImageIndex& index, Run& run);

}  // namespace jetmatch
