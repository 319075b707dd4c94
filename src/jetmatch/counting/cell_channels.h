#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/cell_options.h"
#include "jetmatch/counting/stained_image.h"
#include "jetmatch/io/count_settings.h"
#include "jetmatch/measure/cells/finder.h"

namespace jetmatch {

// How to find the cells of each channel throughout `images`. Throws std::invalid_argument for bad
// options, and std::runtime_error if a channel is in none of the images, or all are too coarse.
[[nodiscard]] std::vector<CellChannel> settle_channels(std::span<const StainedImage> images,
                                                       const CellOptions& options, Run& run);
// The same for a survey's placed images, as `regions --detect` does it.
[[nodiscard]] std::vector<CellChannel> settle_channels(const Survey& survey,
                                                       const CellOptions& options, Run& run);

// Throws std::runtime_error if the image cannot be read, or its pixels are too coarse.
[[nodiscard]] CellFinder finder_of(const StainedImage& image, const CellChannel& channel, Run& run);

// A sentence for each channel, with the flags that give its settings again.
[[nodiscard]] std::vector<std::string> describe(std::span<const CellChannel> channels);

}  // namespace jetmatch
