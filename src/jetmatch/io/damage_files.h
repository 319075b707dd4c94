#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "jetmatch/geometry/mapping.h"
#include "jetmatch/study/image_source.h"

namespace jetmatch {

// Whether `source` is `folder`, or is in or below it.
[[nodiscard]] bool lies_in(const ImageSource& source, const std::filesystem::path& folder);

// The files that --damage means: none for an empty path, one file, or a folder's GeoJSON files and
// images, less our own results. If any of `sections` lies there too, only .geojson files count, and
// those with "mask" or "damage" in their name. Throws std::runtime_error if the path is missing.
[[nodiscard]] std::vector<std::filesystem::path> list_damage_files(
    const std::filesystem::path& path, std::span<const ImageSource> sections);

// What one of them marks on an image of `size`, in its pixels, as shapes that may overlap. Throws
// std::runtime_error, naming the file, if it cannot be read or cannot be of that image.
[[nodiscard]] std::vector<Contours> read_damage_file(const std::filesystem::path& path,
                                                     cv::Size size);

}  // namespace jetmatch
