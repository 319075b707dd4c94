#pragma once

#include <string_view>
#include <vector>

#include "jetmatch/study/image_source.h"

// Which images the shape commands are given. Unlike sections, they may be SVG files.
namespace jetmatch {

struct ShapeList {
  // Each once, in the order given; those of a folder in name order.
  std::vector<ImageSource> images;
  // Indices of `images` as they were given, with any repeats.
  std::vector<std::size_t> order;
};

// In a folder, an SVG file is passed over if another picture there has its name.
[[nodiscard]] ShapeList list_shapes(const std::vector<ImageSource>& inputs);

// Files in name order however they were given; pixels in memory keep their order.
[[nodiscard]] std::vector<ImageSource> list_in_name_order(const std::vector<ImageSource>& inputs);

// For a command that takes one image.
[[nodiscard]] ImageSource only_image(const std::vector<ImageSource>& inputs,
                                     std::string_view command);

// The same for every way to spell a file's path.
[[nodiscard]] std::filesystem::path file_identity(const std::filesystem::path& path);

}  // namespace jetmatch
