#pragma once

#include "jetmatch/study/section.h"

namespace jetmatch {

// Both throw as read_image does. Neither decodes a file whose bytes are those on record.

// Whether `source` is the picture on record, or that picture saved again.
[[nodiscard]] bool is_unchanged(const ImageSource& source, const ScanRecord& scan);

// Whether it shows that picture in one of its channels, at any size and contrast.
[[nodiscard]] bool is_copy_of(const ImageSource& source, const ScanRecord& scan);

}  // namespace jetmatch
