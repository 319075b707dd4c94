#include "jetmatch/io/damage_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/io/folder_walk.h"
#include "jetmatch/io/geojson.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Masks are traced at up to this size, which is 20 µm on a whole slide. Small ones are enlarged to
// it, so that their outlines keep to the edges of their own pixels.
constexpr int kMaskSide = 4096;

std::string suffix_of(const fs::path& path) { return lower_case(path.extension().string()); }

bool is_json(const fs::path& path) {
  return suffix_of(path) == ".geojson" || suffix_of(path) == ".json";
}

Contours read_mask(const fs::path& path, cv::Size size) {
  const ImageSource source{path, valid_utf8(path.string())};
  const cv::Size own = describe_image(source).size;
  if (own != size && !is_reduced_size(own, size) && !is_reduced_size(size, own)) {
    throw std::runtime_error(fmt::format(
        "{} is {} x {}, but its image is {} x {}. A mask must show the whole image, at any scale.",
        source.name, own.width, own.height, size.width, size.height));
  }
  Mask mask = read_image(source, {.longest_side = kMaskSide}) != 0;
  if (cv::countNonZero(mask) == mask.size().area()) {
    throw std::runtime_error(fmt::format(
        "{} is nowhere zero, so all of its image would be damage. Save the mask on opaque black.",
        source.name));
  }
  const int times = kMaskSide / std::max(mask.cols, mask.rows);
  cv::resize(mask, mask, mask.size() * times, 0, 0, cv::INTER_NEAREST_EXACT);
  return transformed(outlines_of(mask),
                     Affine2::scaling(1.0 * size.width / mask.cols, 1.0 * size.height / mask.rows));
}

}  // namespace

bool lies_in(const ImageSource& source, const fs::path& folder) {
  if (source.path.empty()) return false;
  // A link to a scan lies where the link is.
  const fs::path path = fs::is_directory(source.path)
                            ? real_path(source.path)
                            : real_path(fs::absolute(source.path).parent_path());
  const fs::path below = path.lexically_relative(real_path(folder));
  return !below.empty() && *below.begin() != "..";
}

std::vector<fs::path> list_damage_files(const fs::path& path,
                                        std::span<const ImageSource> sections) {
  if (path.empty()) return {};
  if (!fs::exists(path)) {
    throw std::runtime_error(
        fmt::format("--damage is {}, but there is no such file or folder.", path.string()));
  }
  if (!fs::is_directory(path)) return {path};
  const bool among_sections = std::ranges::any_of(
      sections, [&](const ImageSource& section) { return lies_in(section, path); });
  std::vector<fs::path> files =
      walk_folder(path, [&](const fs::path& name) {
        const std::string stem = lower_case(name.stem().string());
        const bool says_so = suffix_of(name) == ".geojson" ||
                             stem.find("mask") != std::string::npos ||
                             stem.find("damage") != std::string::npos;
        return (is_json(name) || has_image_suffix(name)) && (says_so || !among_sections);
      }).theirs;
  for (fs::path& file : files) file = path / file;
  std::ranges::sort(files);
  return files;
}

std::vector<Contours> read_damage_file(const fs::path& path, cv::Size size) {
  if (!is_json(path)) return {read_mask(path, size)};
  std::vector<Contours> polygons = read_geojson_polygons(path);
  const auto misses = [&](const Contours& polygon) { return united({&polygon, 1}, size).empty(); };
  if (!polygons.empty() && std::ranges::all_of(polygons, misses)) {
    throw std::runtime_error(fmt::format(
        "{} marks nothing within its image, which is {} x {}. Give positions in those pixels.",
        path.string(), size.width, size.height));
  }
  return polygons;
}

}  // namespace jetmatch
