#include "jetmatch/ingest/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <stdexcept>

#include "jetmatch/io/folder_walk.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Links are not followed: a folder of links to scans elsewhere is one series.
fs::path real_folder(const ImageSource& source) {
  if (source.path.empty()) return fs::path(source.name).parent_path();
  return real_path(source.path.has_parent_path() ? source.path.parent_path() : ".");
}

std::vector<ImageSource> images_below(const fs::path& root) {
  std::size_t count = 0;
  const auto [theirs, ours] = walk_folder(root, [&](const fs::path& name) {
    if (!has_image_suffix(name)) return false;
    refuse_too_many(++count);
    return true;
  });
  std::vector<ImageSource> images;
  // Someone who gives a folder of nothing but results means them.
  for (const fs::path& name : theirs.empty() ? ours : theirs)
    images.push_back({root / name, valid_utf8(name.string())});
  std::ranges::sort(images, natural_less, &ImageSource::name);
  return images;
}

// Puts folders before the names that clash until they differ, and numbers what still clashes.
void make_names_unique(std::vector<ImageSource>& sources) {
  for (bool changed = true; changed;) {
    changed = false;
    std::map<std::string, int> uses;
    for (const ImageSource& source : sources) ++uses[source.name];
    for (ImageSource& source : sources) {
      if (uses[source.name] == 1 || source.path.empty()) continue;
      const std::string whole = valid_utf8(fs::absolute(source.path).lexically_normal().string());
      if (!whole.ends_with('/' + source.name) || whole.size() < source.name.size() + 2) continue;
      source.name = whole.substr(whole.rfind('/', whole.size() - source.name.size() - 2) + 1);
      changed = true;
    }
  }
  std::set<std::string> taken;
  for (ImageSource& source : sources) {
    const std::string name = source.name;
    for (int copy = 2; !taken.insert(source.name).second; ++copy) {
      source.name = fmt::format("{} ({})", name, copy);
    }
  }
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Takes a run of digits, without its leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
  return digits;
}

}  // namespace

void refuse_too_many(std::size_t count) {
  if (count <= kMaxInputs) return;
  throw std::runtime_error(
      fmt::format("there are more than the limit of {} images. Give fewer at a time.", kMaxInputs));
}

std::vector<ImageSource> list_images(const std::vector<ImageSource>& inputs) {
  std::vector<ImageSource> sources;
  std::set<fs::path> seen;
  const auto add = [&](ImageSource source) {
    if (source.pixels.empty() &&
        !seen.insert(real_folder(source) / source.path.filename()).second) {
      return;
    }
    sources.push_back(std::move(source));
    refuse_too_many(sources.size());
  };
  std::vector<std::string> folders;
  for (ImageSource input : inputs) {
    std::error_code ignored;
    if (input.pixels.empty() && fs::is_directory(input.path, ignored)) {
      folders.push_back(input.path.string());
      for (ImageSource& source : images_below(input.path)) add(std::move(source));
      continue;
    }
    if (input.name.empty()) {
      input.name = input.path.empty()
                       ? fmt::format("image_{}", sources.size() + 1)
                       : (input.path.has_filename() ? input.path.filename() : input.path).string();
    }
    input.name = valid_utf8(input.name);
    add(std::move(input));
  }
  if (sources.empty()) {
    throw std::runtime_error(
        folders.empty() ? std::string("no image was given.")
                        : fmt::format("there is no image in {}. In a folder, images are known by "
                                      "a suffix such as .tif, .png, .jpg or .svs.",
                                      fmt::join(folders, " or ")));
  }
  make_names_unique(sources);
  return sources;
}

bool natural_less(std::string_view a, std::string_view b) {
  const bool as_bytes = a < b;
  const auto lower = [](unsigned char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : int{c}; };
  while (!a.empty() && !b.empty()) {
    if (is_digit(a[0]) && is_digit(b[0])) {
      const std::string_view x = take_number(a);
      const std::string_view y = take_number(b);
      if (x != y) return std::pair(x.size(), x) < std::pair(y.size(), y);
      continue;
    }
    if (lower(a[0]) != lower(b[0])) return lower(a[0]) < lower(b[0]);
    a.remove_prefix(1);
    b.remove_prefix(1);
  }
  return a.empty() && b.empty() ? as_bytes : a.empty();
}

std::vector<std::vector<std::size_t>> group_by_folder(std::span<const ImageSource> sources) {
  std::vector<std::vector<std::size_t>> groups;
  std::map<fs::path, std::size_t> group_of;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const auto [found, is_new] = group_of.try_emplace(real_folder(sources[i]), groups.size());
    if (is_new) groups.emplace_back();
    groups[found->second].push_back(i);
  }
  return groups;
}

void check_pixel_size(std::optional<double> um) {
  if (!um || (*um > 0 && std::isfinite(*um))) return;
  throw std::invalid_argument(fmt::format("--pixel-size is {}; it must be more than 0", *um));
}

}  // namespace jetmatch
