#include "jetmatch/counting/image_matcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/ingest/words.h"
#include "jetmatch/io/text.h"

#include "jetmatch/io/image_file.h"

namespace jetmatch {
namespace {

constexpr std::size_t kMostUnmatched = 10'000;

// Fiji adds the selection's name after a colon. One in second place belongs to a drive.
std::string_view without_selection(std::string_view name, bool is_label) {
  const std::size_t colon = name.find(':', 2);
  const bool in_scene = !is_label && name.substr(0, colon).find(" - ") != std::string_view::npos;
  return in_scene || name.starts_with("file:") ? name : name.substr(0, colon);
}

}  // namespace

ImageIndex index_of(const Survey& survey) {
  ImageIndex index;
  for (std::size_t i = 0; i < survey.images.size(); ++i) {
    const SurveyedImage& image = survey.images[i];
    index.add(i, image.source, image.scan);
    const Section& placed = survey.placed.sections[image.sections[0]];
    if (placed.source.path != image.source.path) index.add(i, placed.source, placed.scan);
    for (const ChannelFile& file : image.channel_files) {
      ScanRecord scan = image.scan;
      const bool has_scene = image.source.name != image.scan.file;
      scan.file = file.source.name.substr(
          0, has_scene ? file.source.name.rfind(" - " + scan.scene) : std::string::npos);
      scan.digest = file.digest;
      index.add(i, file.source, scan);
    }
  }
  return index;
}

ImageMatcher::ImageMatcher(const Survey& survey, const ImageIndex& index, const PointTable& table)
    : survey_(survey), index_(index), table_(table) {
  if (table.image_column || table.number_column) return;
  const Meaning meaning = index.find_in_name_of(table.path);
  if (meaning.images.size() == 1) only_image_ = meaning.images[0];
  if (!only_image_ && survey.images.size() == 1 && !meaning.contradicted) only_image_ = 0;
  if (only_image_) return;
  throw std::runtime_error(fmt::format(
      "{} does not say which image its points are on: it has no such column, and its name {}. Add "
      "a "
      "column `file` (in Fiji, tick Display label under Set Measurements), or name the table after "
      "its image.",
      table.path.string(), meaning.doubt));
}

const ImageMatch* ImageMatcher::image_of(std::size_t row) {
  const auto cell = [&](PointTable::Column column) {
    return column ? table_.rows.text(row, *column) : "";
  };
  std::string_view name = cell(table_.image_column ? table_.image_column : table_.number_column);
  const bool is_label =
      table_.image_column && table_.rows.columns()[*table_.image_column] == "Label";
  if (const auto numbered = table_.numbered_images.find(name);
      numbered != table_.numbered_images.end()) {
    name = numbered->second;
  }
  const std::string_view whole = name;
  name = without_selection(name, is_label);
  const std::string_view folder = cell(table_.folder_column);
  const std::string_view scene = cell(table_.scene_column);
  key_.assign(folder).append("\n").append(name).append("\n").append(scene);
  auto found = known_.find(key_);
  if (found == known_.end()) {
    // A file's own name may hold a colon, and is then not remembered by the part before it.
    if (whole != name && index_.find({std::string(name)}).images.empty() &&
        index_.find({std::string(whole)}).images.size() == 1) {
      name = whole;
      key_.assign(whole);
    }
    const std::string own =
        only_image_ ? survey_.images[*only_image_].source.name : std::string(name);
    const std::string path = folder.empty() ? own : fmt::format("{}/{}", folder, own);
    found =
        known_.emplace(key_, match({path, std::string(scene), table_.path.parent_path()})).first;
  }
  if (unmatched_.size() > kMostUnmatched) {
    throw std::runtime_error(fmt::format(
        "{} names over {} images that are not in the series, such as \"{}\". Put the images' names "
        "in a column `file`.",
        table_.path.string(), kMostUnmatched, name));
  }
  return found->second ? &*found->second : nullptr;
}

std::optional<ImageMatch> ImageMatcher::match(const Mention& mention) {
  if (auto picture = by_picture(mention.name)) return picture;
  const std::string& name = mention.name;
  const std::optional<double> number =
      table_.image_column || only_image_ ? std::nullopt : parse_number(base_name(name));
  Meaning meaning =
      number ? by_number(*number, name.substr(0, name.rfind('/') + 1)) : index_.find(mention);
  if (only_image_ && !table_.folder_column) meaning = {{*only_image_}};
  if (meaning.images.size() != 1) {
    unmatched_.emplace(name, meaning.doubt);
    return std::nullopt;
  }
  const std::size_t image = meaning.images[0];
  if (meaning.unconfirmed.empty()) return ImageMatch{image};
  const auto& [first, claim] = claims_.try_emplace(image, name, meaning.unconfirmed).first->second;
  if (claim == meaning.unconfirmed) return ImageMatch{image};
  throw std::runtime_error(fmt::format(
      "{} has points on \"{}\" and on \"{}\", and only one can be {}. Name them as the images "
      "that were placed.",
      table_.path.string(), first, name, survey_.images[image].source.name));
}

std::optional<ImageMatch> ImageMatcher::by_picture(const std::string& name) const {
  if (!survey_.ours || name.empty() || table_.unit_um || table_.width_column) return std::nullopt;
  for (std::size_t i = 0; i < survey_.images.size(); ++i) {
    if (survey_.images[i].source.name == name) return std::nullopt;
  }
  for (std::size_t i = 0; i < survey_.images.size(); ++i) {
    for (const std::size_t section : survey_.images[i].sections) {
      if (survey_.placed.exports[section].picture != name) continue;
      const cv::Size picture = describe_image({survey_.folder / name, name}).size;
      return ImageMatch{i, survey_.to_box(survey_.images[i], section).inverse() *
                               survey_.placed.sections[section].picture_to_box(picture)};
    }
  }
  return std::nullopt;
}

// `animal` is empty, or a folder that the image must agree with.
Meaning ImageMatcher::by_number(double number, const std::string& animal) const {
  Meaning meaning{.unconfirmed = animal};
  for (std::size_t i = 0; i < survey_.images.size(); ++i) {
    const SurveyedImage& image = survey_.images[i];
    const bool has_number = std::ranges::any_of(image.sections, [&](std::size_t section) {
      return survey_.placed.sections[section].nr == number;
    });
    if (!has_number) continue;
    if (animal.empty() ||
        index_.find({animal + base_name(image.source.name)}).images == std::vector{i})
      meaning.images.push_back(i);
  }
  meaning.doubt =
      meaning.images.empty() ? "is the number of no section" : "is the number of several sections";
  return meaning;
}

}  // namespace jetmatch
