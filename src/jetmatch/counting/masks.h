#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/counting/locate.h"

namespace jetmatch {

struct MaskObjects {
  // One for each marker.
  std::vector<FoundPoints> counts;
  std::vector<std::filesystem::path> files;
  std::size_t failed_inputs = 0;
};

// The objects in a folder of label or binary images, each named after one of the survey's images.
// Warns of those that cannot be used, and throws std::runtime_error if none can.
[[nodiscard]] MaskObjects read_masks(const std::filesystem::path& folder, const Survey& survey,
                                     const ImageIndex& index, Run& run);

}  // namespace jetmatch
