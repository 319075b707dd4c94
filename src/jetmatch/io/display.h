#pragma once

#include <opencv2/core/mat.hpp>
#include <utility>

#include "jetmatch/io/image_file.h"

namespace jetmatch {

// The values that are to show as black and as white, the same for all of `channels`.
[[nodiscard]] std::pair<float, float> display_range(const Channels& channels);

// One channel or three as 8-bit grey or RGB for a person to look at. Dim pictures are brightened,
// so it is not for measuring.
[[nodiscard]] cv::Mat for_display(const Channels& channels);

// The same for a signal, in which the tissue's own glow is to be black.
[[nodiscard]] std::pair<float, float> signal_range(const Image& signal);

}  // namespace jetmatch
