#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/ingest/image_index.h"

namespace jetmatch {

// Takes the masks that `damage` means out of `images`, which were listed from `inputs`, and returns
// all the files that it means.
[[nodiscard]] std::vector<std::filesystem::path> take_damage_files(
    const std::filesystem::path& damage, std::span<const ImageSource> inputs,
    std::vector<ImageSource>& images, Run& run);

// What `damage` means beside these sections, with a warning if that is nothing.
[[nodiscard]] std::vector<std::filesystem::path> find_damage_files(
    const std::filesystem::path& damage, std::span<const ImageSource> sections, Run& run);

// By image of `index`, the shapes that `files` mark on it, in its pixels. An image whose size is
// empty gets none. Warns of files that are named after no single image, and throws
// std::runtime_error if all are, or if one cannot be used.
[[nodiscard]] std::vector<std::vector<Contours>> read_damage(
    std::span<const std::filesystem::path> files, const ImageIndex& index,
    std::span<const cv::Size> sizes, Run& run);

// Adds shapes that were drawn on an image to one of the sections on it.
void add_damage(std::span<const Contours> shapes, const Affine2& to_box, Section& section);

}  // namespace jetmatch
