#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/image/pyramid.h"
#include "jetmatch/measure/cells/blobs.h"

namespace jetmatch {

// Each mixture of channels is a class, and multiplies the rows of a table of totals.
inline constexpr std::size_t kMostCellChannels = 6;

// A cell as it is in the first channel that shows it.
struct LabelledCell : FoundCell {
  // Bit i is set if it was found in channel i.
  std::uint32_t channels = 0;
};

// Joins the cells of different channels where the centre of one lies within the other, the nearest
// first and each only once.
[[nodiscard]] std::vector<LabelledCell> colabel(std::span<const std::vector<FoundCell>> channels);

// The mean of the inner two thirds of each cell, in any channel.
[[nodiscard]] std::vector<float> intensities_of(std::span<const LabelledCell> cells,
                                                const Pyramid& pixels, Run& run);

}  // namespace jetmatch
