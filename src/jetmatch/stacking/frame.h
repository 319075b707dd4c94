#pragma once

#include <span>
#include <vector>

#include "jetmatch/stacking/view.h"

// Matching fixes sections only against each other. These choose how the whole stack lies.
namespace jetmatch::serial {

// The section whose frame the stack takes, from the largest of the `blocks`. It is the first with a
// stated turn that matches its neighbours convincingly; the turn of any other was more likely
// stated to mend it. Failing that it is sound and lies face up: a typically turned one if the
// sections were mounted alike, and otherwise the middle one.
[[nodiscard]] int reference_section(const Series& series, const std::vector<bool>& convincing,
                                    std::span<const int> blocks, std::span<const Piece> poses,
                                    std::span<const double> reliance);

// Turns and shifts all poses, so that `reference` keeps its centre and has its stated turn or none.
void settle_frame(const Series& series, int reference, Model model, std::span<Piece> poses);

// Turns each section that lies far from its stated turn, about its own centre. The first such
// section of a block takes the block along, which then joins that of `reference`.
void impose_stated_turns(const Series& series, int reference, std::span<int> blocks,
                         std::span<Piece> poses);

}  // namespace jetmatch::serial
