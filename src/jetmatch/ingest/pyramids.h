#pragma once

#include <optional>
#include <span>

#include "jetmatch/io/image_file.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

// It may write to the first of them.
[[nodiscard]] cv::Mat brightest_of(std::span<const cv::Mat> colours);

// One channel of a file, in its own values. With none named, a pixel's brightest: a channel that
// was saved as a file of its own may be tinted.
[[nodiscard]] Pyramid pyramid_of(const ImageSource& source, std::optional<int> channel);

// A box of a section's file as people see it: in colour, or else the anatomy channel alone.
[[nodiscard]] Channels shown_of(const Section& section, const cv::Rect& box, int longest_side);

// For Section::anatomy, from the section's record alone. The file is not opened until it is read.
[[nodiscard]] Pyramid anatomy_of(const Section& section);

}  // namespace jetmatch
