#include "jetmatch/ingest/read_damage.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "jetmatch/image/enclosure.h"
#include "jetmatch/io/damage_files.h"
#include "jetmatch/io/folder_walk.h"

namespace jetmatch {

namespace fs = std::filesystem;

std::vector<fs::path> take_damage_files(const fs::path& damage, std::span<const ImageSource> inputs,
                                        std::vector<ImageSource>& images, Run& run) {
  if (damage.empty()) return {};
  // A folder within an input holds masks, unless it holds every image that there is.
  std::vector<ImageSource> sections;
  std::ranges::copy_if(inputs, std::back_inserter(sections),
                       [](const ImageSource& input) { return fs::is_directory(input.path); });
  if (std::ranges::all_of(images, [&](const ImageSource& image) { return lies_in(image, damage); }))
    sections = images;
  std::vector<fs::path> files = find_damage_files(damage, sections, run);
  std::set<fs::path> masks;
  for (const fs::path& file : files) masks.insert(real_path(file));
  std::erase_if(images,
                [&](const ImageSource& image) { return masks.contains(real_path(image.path)); });
  if (!images.empty()) return files;
  throw std::runtime_error(fmt::format(
      "every image is taken for a mask of --damage {}. Keep masks in a folder of their own.",
      damage.string()));
}

std::vector<fs::path> find_damage_files(const fs::path& damage,
                                        std::span<const ImageSource> sections, Run& run) {
  std::vector<fs::path> files = list_damage_files(damage, sections);
  if (files.empty() && !damage.empty()) {
    run.warn(
        fmt::format("{} holds no GeoJSON file or mask, so it marks no damage. A mask among the "
                    "sections needs \"mask\" or \"damage\" in its name.",
                    damage.string()));
  }
  return files;
}

std::vector<std::vector<Contours>> read_damage(std::span<const fs::path> files,
                                               const ImageIndex& index,
                                               std::span<const cv::Size> sizes, Run& run) {
  std::vector<std::pair<fs::path, std::size_t>> matched;
  std::vector<std::string> unmatched;
  for (const fs::path& file : files) {
    const Meaning meaning = index.find_in_name_of(file);
    if (meaning.images.size() != 1) {
      unmatched.push_back(fmt::format("the damage file {} {}. Name it after its image.",
                                      file.string(), meaning.doubt));
    } else if (!sizes[meaning.images[0]].empty()) {
      matched.emplace_back(file, meaning.images[0]);
    }
  }
  if (!files.empty() && unmatched.size() == files.size()) throw std::runtime_error(unmatched[0]);
  for (const std::string& warning : unmatched) run.warn(warning);

  std::vector<std::vector<Contours>> by_file(matched.size());
  std::vector<std::optional<std::string>> failures(matched.size());
  run.for_each(matched.size(), [&](std::size_t i) {
    failures[i] = failure_of(
        [&] { by_file[i] = read_damage_file(matched[i].first, sizes[matched[i].second]); });
  });
  std::vector<std::vector<Contours>> by_image(sizes.size());
  for (std::size_t i = 0; i < matched.size(); ++i) {
    if (const auto& failure = failures[i]) throw std::runtime_error(*failure);
    std::ranges::move(by_file[i], std::back_inserter(by_image[matched[i].second]));
  }
  return by_image;
}

void add_damage(std::span<const Contours> shapes, const Affine2& to_box, Section& section) {
  if (shapes.empty()) return;
  std::vector<Contours> all{std::move(section.damage)};
  for (const Contours& shape : shapes) all.push_back(transformed(shape, to_box));
  section.damage = united(all, section.box.size());
}

}  // namespace jetmatch
