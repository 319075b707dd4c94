#pragma once

#include <opencv2/core/types.hpp>
#include <vector>

namespace jetmatch {

// Up to `most` boxes of about `side` pixels, spread evenly over `area`. With enough they cover it.
[[nodiscard]] std::vector<cv::Rect> patches_of(const cv::Rect& area, int side, std::size_t most);

}  // namespace jetmatch
