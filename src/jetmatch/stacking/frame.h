#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jetmatch/stacking/view.h"

// Matching fixes sections only against each other. These choose how the whole stack lies.
namespace jetmatch::serial {

// The section whose stated turn sets the whole stack upright: one that matches its neighbours
// convincingly. The turn of any other was more likely stated to mend that section alone.
[[nodiscard]] std::optional<int> upright_section(const Series& series,
                                                 const std::vector<bool>& convincing);

// A sound section that lies face up: a typically turned one if the sections were mounted alike, and
// otherwise the middle one.
[[nodiscard]] int typical_section(std::span<const Piece> poses, std::span<const double> reliance);

// Turns and shifts all poses, so that `reference` keeps its centre and has its stated turn or none.
void settle_frame(const Series& series, int reference, Model model, std::span<Piece> poses);

// Turns each section that lies far from its stated turn, about its own centre.
void impose_stated_turns(const Series& series, std::span<Piece> poses);

}  // namespace jetmatch::serial
