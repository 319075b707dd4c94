#pragma once

#include <opencv2/core/mat.hpp>

#include "jetmatch/io/image_file.h"

namespace jetmatch {

// One channel or three as 8-bit grey or RGB for a person to look at. Dim pictures are brightened,
// so it is not for measuring.
[[nodiscard]] cv::Mat for_display(const Channels& channels);

}  // namespace jetmatch
