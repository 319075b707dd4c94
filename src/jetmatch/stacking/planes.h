#pragma once

#include "jetmatch/stacking/stack.h"

namespace jetmatch {

// Puts the sections in order, each with a number, and fails those that have no place in it.
// Throws if several folders cannot be one series.
void order_sections(std::vector<StackedSection>& sections);

// Gives each section its plane of the volume, so that missing numbers stay gaps.
void assign_planes(StackResult& result, Run& run);

}  // namespace jetmatch
