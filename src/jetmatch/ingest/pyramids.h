#pragma once

#include "jetmatch/io/image_file.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

// A box of a section's file as people see it: in colour, or else the anatomy channel alone.
[[nodiscard]] Channels shown_of(const Section& section, const cv::Rect& box, int longest_side);

// For Section::anatomy, from the section's record alone. The file is not opened until it is read.
[[nodiscard]] Pyramid anatomy_of(const Section& section);

}  // namespace jetmatch
