#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/stacking/solve.h"

namespace jetmatch::serial {

// For each section, the agreement of its best link.
[[nodiscard]] std::vector<double> best_agreements(int sections, std::span<const Link> links);

// For each section that is itself at fault, what is wrong with it; empty for the others.
[[nodiscard]] std::vector<std::string> doubts_of_sections(const Series& series,
                                                          std::span<const Piece> poses,
                                                          std::span<const Link> links, Run& run);

// Adds the sound sections that are poorly tied to those around them, and parts the `blocks` (see
// Joined) where the series breaks.
void add_doubts_of_joints(const Series& series, std::span<const Link> links,
                          std::span<const double> errors, std::span<int> blocks,
                          std::span<std::string> doubts);

// Adds all that lie beyond a doubtful joint, seen from `reference`.
void add_doubts_of_blocks(std::span<const int> blocks, int reference,
                          std::span<std::string> doubts);

}  // namespace jetmatch::serial
