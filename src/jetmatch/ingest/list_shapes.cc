#include "jetmatch/ingest/list_shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <stdexcept>

#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/scenes.h"
#include "jetmatch/io/decode/svg_picture.h"
#include "jetmatch/io/folder_walk.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

std::vector<ImageSource> shapes_below(const fs::path& folder) {
  std::size_t count = 0;
  const auto [theirs, ours] = walk_folder(folder, [&](const fs::path& name) {
    if (!has_image_suffix(name) && !decode::has_svg_suffix(name)) return false;
    refuse_too_many(++count);
    return true;
  });
  // Someone who gives a folder of nothing but results means them.
  const auto& names = theirs.empty() ? ours : theirs;
  std::set<fs::path> drawn;
  for (const fs::path& name : names) {
    if (!decode::has_svg_suffix(name)) drawn.insert(name.stem());
  }
  std::vector<ImageSource> images;
  for (const fs::path& name : names) {
    if (decode::has_svg_suffix(name) && drawn.contains(name.stem())) continue;
    images.push_back({folder / name, valid_utf8(name.string())});
  }
  std::ranges::sort(images, natural_less, &ImageSource::name);
  return images;
}

// Opening a small file to count its scenes costs a good part of describing it.
bool holds_one_picture(const fs::path& path) {
  static const std::set<std::string> kSuffixes = {".png", ".jpg", ".jpeg", ".pgm", ".svg"};
  return kSuffixes.contains(lower_case(path.extension().string()));
}

}  // namespace

fs::path file_identity(const fs::path& path) {
  return real_path(path.has_parent_path() ? path.parent_path() : ".") / path.filename();
}

ShapeList list_shapes(const std::vector<ImageSource>& inputs) {
  std::vector<ImageSource> given;
  for (const ImageSource& input : inputs) {
    std::error_code ignored;
    if (input.pixels.empty() && fs::is_directory(input.path, ignored)) {
      std::ranges::move(shapes_below(input.path), std::back_inserter(given));
    } else {
      given.push_back(input);
    }
    refuse_too_many(given.size());
  }
  // With none, this throws, and names the folders.
  const std::vector<ImageSource> files = list_images(given.empty() ? inputs : given);
  ShapeList list;
  for (const ImageSource& file : files) {
    std::ranges::copy(holds_one_picture(file.path) ? std::vector{file} : list_scenes({file}),
                      std::back_inserter(list.images));
  }
  std::map<fs::path, std::vector<std::size_t>> scenes_of_file;
  std::vector<std::size_t> in_memory;
  for (std::size_t i = 0; i < list.images.size(); ++i) {
    const ImageSource& image = list.images[i];
    (image.pixels.empty() ? scenes_of_file[file_identity(image.path)] : in_memory).push_back(i);
  }
  auto next_in_memory = in_memory.begin();
  for (const ImageSource& input : given) {
    if (input.pixels.empty()) {
      std::ranges::copy(scenes_of_file[file_identity(input.path)], std::back_inserter(list.order));
    } else {
      list.order.push_back(*next_in_memory++);
    }
  }
  return list;
}

std::vector<ImageSource> list_in_name_order(const std::vector<ImageSource>& inputs) {
  std::vector<ImageSource> images = list_shapes(inputs).images;
  if (std::ranges::all_of(images, [](const ImageSource& image) { return image.pixels.empty(); })) {
    std::ranges::stable_sort(images, natural_less, &ImageSource::name);
  }
  return images;
}

ImageSource only_image(const std::vector<ImageSource>& inputs, std::string_view command) {
  const std::vector<ImageSource> images = list_shapes(inputs).images;
  if (images.size() != 1) {
    throw std::invalid_argument(
        fmt::format("{} takes one image, and was given {}.", command, images.size()));
  }
  return images.front();
}

}  // namespace jetmatch
