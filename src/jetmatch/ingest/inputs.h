#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/study/image_source.h"

namespace jetmatch {

// More inputs are refused at once.
constexpr std::size_t kMaxInputs = 100'000;

// Replaces each folder by the images in and below it, in natural order, and gives every source a
// name that no other has. Hidden files and our own earlier results are passed over, and a file
// given twice counts once. A missing file stays in the list, to fail when it is read. Throws if
// there is no image at all.
[[nodiscard]] std::vector<ImageSource> list_images(const std::vector<ImageSource>& inputs);

// Throws if `count` images are more than the limit.
void refuse_too_many(std::size_t count);

// Name order as people expect it: "s2" before "s10", whatever the letter case.
[[nodiscard]] bool natural_less(std::string_view a, std::string_view b);

// Indices of `sources`, grouped by the folder that they lie in. Each group is one series.
[[nodiscard]] std::vector<std::vector<std::size_t>> group_by_folder(
    std::span<const ImageSource> sources);

// Throws std::invalid_argument unless --pixel-size is absent or above 0.
void check_pixel_size(std::optional<double> um);

}  // namespace jetmatch
