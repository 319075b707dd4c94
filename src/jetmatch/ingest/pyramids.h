#pragma once

#include <optional>
#include "jetmatch/study/section.h"

namespace jetmatch {

// One channel of a file, in its own values. With none named, a pixel's brightest: a channel that
// was saved as a file of its own may be tinted.
[[nodiscard]] Pyramid pyramid_of(const ImageSource& source, std::optional<int> channel);

// For Section::anatomy, from the section's record alone. The file is not opened until it is read.
[[nodiscard]] Pyramid anatomy_of(const Section& section);

}  // namespace jetmatch
