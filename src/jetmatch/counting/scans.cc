#include "jetmatch/counting/scans.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "jetmatch/ingest/fingerprint.h"
#include "jetmatch/ingest/image_index.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/numbering.h"
#include "jetmatch/ingest/scenes.h"
#include "jetmatch/ingest/words.h"
#include "jetmatch/io/file_names.h"
#include "jetmatch/io/hasher.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// A resized copy keeps its proportions to within this fraction; a cropped one does not.
constexpr double kAspectSlack = 0.02;
constexpr int kPictureSide = 512;

bool is_there(const ImageSource& source) {
  std::error_code ignored;
  return !source.path.empty() && fs::exists(source.path, ignored);
}

void for_each_placed(Survey& survey, std::string_view stage, Run& run,
                     const std::function<void(SurveyedImage&)>& work) {
  std::vector<std::optional<std::string>> failures(survey.images.size());
  run.for_each(stage, failures.size(), [&](std::size_t i) {
    if (survey.is_placed(survey.images[i]))
      failures[i] = failure_of([&] { work(survey.images[i]); });
  });
  for (std::size_t i = 0; i < failures.size(); ++i) {
    if (failures[i]) survey.refuse(survey.images[i], *failures[i]);
  }
  std::erase(failures, std::nullopt);
  const bool any_left = std::ranges::any_of(survey.placed.placements, &Placement::placed);
  for (const auto& failure : failures) {
    if (!any_left && &failure == &failures.back()) throw std::runtime_error(*failure);
    run.warn(*failure);
  }
}

// Version 1 kept no look, and other programs keep none. The series' own picture then gives one.
ScanRecord with_look(const Survey& survey, const SurveyedImage& image) {
  ScanRecord scan = image.scan;
  if (!scan.look.empty()) return scan;
  const SectionExport& pictures = survey.placed.exports[image.sections[0]];
  const std::string& name = image.sections.size() > 1 ? pictures.slide_picture : pictures.picture;
  const ImageSource picture = survey.ours ? ImageSource{survey.folder / name} : image.source;
  static_cast<void>(failure_of(
      [&] { scan.look = look_of(read_image(picture, {.longest_side = kPictureSide})); }));
  return scan;
}

[[noreturn]] void refuse_changed(const std::string& name, const std::string& how) {
  throw std::runtime_error(
      fmt::format("{} has changed since it was placed: {}. Run jetmatch place again or, for a "
                  "resized copy, give "
                  "its folder with --images.",
                  name, how));
}

void check_size(const SurveyedImage& image, cv::Size size) {
  if (size == image.size) return;
  refuse_changed(image.source.name, fmt::format("it is {} x {}, and was {} x {}", size.width,
                                                size.height, image.size.width, image.size.height));
}

// Version 1 read the first picture of a file, and the whole of a slide.
void complete_record(const Survey& survey, SurveyedImage& image, Run& run) {
  const ImageInfo info = describe_image(image.source);
  if (!info.slide.empty() && info.slide.size() == image.size) {
    image.size = info.size;
    image.to_placed = Affine2::translation({-1.0 * info.slide.x, -1.0 * info.slide.y});
  } else {
    check_size(image, info.size);
    const ScanRecord scan = with_look(survey, image);
    if (!scan.look.empty() && !is_copy_of(image.source, scan))
      refuse_changed(image.source.name, "it shows something else");
  }
  image.scan = record_of(image.scan.file, info);
  if (info.scenes > 1) {
    run.warn(
        fmt::format("{} holds {} pictures, and only the first was placed. Run jetmatch place again "
                    "for the others.",
                    image.source.name, info.scenes));
  }
}

void check_scan(const SurveyedImage& image) {
  for (const ChannelFile& file : image.channel_files) {
    if (file.source.name != image.source.name && is_there(file.source) &&
        digest_of_scan(file.source.path) != file.digest) {
      refuse_changed(file.source.name, "its content differs");
    }
  }
  if (digest_of_scan(image.source.path) == image.scan.digest) return;
  check_size(image, describe_image(image.source).size);
  if (!is_unchanged(image.source, image.scan))
    refuse_changed(image.source.name, "it shows something else");
}

// Whether one name only adds to the other, as m1_s001_small does to m1_s001.
bool extends(const std::string& a, const std::string& b) {
  const auto words = [](const std::string& name) {
    std::set<std::string> all;
    for (const std::string& word : words_of(stem_of(name))) {
      const std::size_t digits = word.find_first_of("0123456789");
      const auto number =
          digits == std::string::npos ? std::nullopt : to_number(word.substr(digits));
      all.insert(number ? word.substr(0, digits) + std::to_string(*number) : word);
    }
    return all;
  };
  return std::ranges::includes(words(a), words(b)) || std::ranges::includes(words(b), words(a));
}

class CopyFinder {
 public:
  CopyFinder(const fs::path& folder, Run& run)
      : folder_(folder), pictures_(open_pictures(list_images({{folder}}), {}, run).pictures) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < pictures_.size(); ++i) {
      index_.add(i, pictures_[i].source, pictures_[i].scan);
      names.push_back(pictures_[i].source.name);
      by_safe_stem_.emplace(safe_stem(base_name(names[i])), i);
    }
    const Numbering numbering = number_sections(names);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (numbering.numbers[i]) by_number_.emplace(*numbering.numbers[i], i);
    }
  }

  // By name, or else by the name as an export would have made it safe.
  [[nodiscard]] std::vector<std::size_t> named(const std::string& name) const {
    std::vector<std::size_t> found = index_.find({name}).images;
    return found.empty() ? among(by_safe_stem_, safe_stem(base_name(name))) : found;
  }

  [[nodiscard]] const Picture& operator[](std::size_t i) const { return pictures_[i]; }

  // Another program's picture may be of another stain, so there an equal name is enough.
  [[nodiscard]] const Picture& find(const SurveyedImage& image, const ScanRecord& scan,
                                    std::optional<int> nr, bool ours) const {
    const std::string& name = image.source.name;
    std::vector<std::size_t> found = named(name);
    if (found.size() == 1 && (!ours || scan.look.empty())) return pictures_[found[0]];
    if (found.empty() && nr) found = among(by_number_, *nr);
    for (const std::size_t i : found) {
      if (!pictures_[i].failure.empty()) throw std::runtime_error(pictures_[i].failure);
    }
    std::vector<std::size_t> fitting;
    std::ranges::copy_if(found, std::back_inserter(fitting), [&](std::size_t i) {
      const ImageSource& copy = pictures_[i].source;
      return (!scan.look.empty() && is_copy_of(copy, scan)) ||
             ((scan.look.empty() || !ours) && extends(name, copy.name));
    });
    // Files of one section's channels may each show it.
    if (fitting.size() == 1 || (!fitting.empty() && ours && !scan.look.empty()))
      return pictures_[fitting[0]];
    if (found.empty() || !fitting.empty()) {
      throw std::runtime_error(
          fmt::format("{} has no single image that matches {}", folder_.string(), name));
    }
    check_proportions(image, pictures_[found[0]]);
    throw std::runtime_error(fmt::format(
        "{} is not a copy of {}: {}.", pictures_[found[0]].source.path.string(), name,
        scan.look.empty() ? "they share only a number. If it is one, give it the same name"
                          : "it shows something else"));
  }

  static void check_proportions(const SurveyedImage& image, const Picture& copy) {
    const cv::Size size = copy.info.size;
    if (std::abs(1.0 * image.size.width / size.width * size.height / image.size.height - 1) <=
        kAspectSlack)
      return;
    throw std::runtime_error(
        fmt::format("{} is {} x {}, but {} was placed as {} x {}, so it is another image, or "
                    "cropped or turned and not just resized",
                    copy.source.path.string(), size.width, size.height, image.source.name,
                    image.size.width, image.size.height));
  }

 private:
  template <class Key>
  static std::vector<std::size_t> among(const std::multimap<Key, std::size_t>& all,
                                        const Key& key) {
    std::vector<std::size_t> found;
    for (auto [item, end] = all.equal_range(key); item != end; ++item)
      found.push_back(item->second);
    return found;
  }

  fs::path folder_;
  std::vector<Picture> pictures_;
  ImageIndex index_;
  std::multimap<std::string, std::size_t> by_safe_stem_;
  std::multimap<int, std::size_t> by_number_;
};

void use_copy(SurveyedImage& image, const Picture& copy) {
  if (!copy.failure.empty()) throw std::runtime_error(copy.failure);
  CopyFinder::check_proportions(image, copy);
  const ImageInfo& info = copy.info;
  image.to_placed = Affine2::scaling(1.0 * image.size.width / info.size.width,
                                     1.0 * image.size.height / info.size.height);
  const double aspect = image.scan.pixel_aspect;
  image.source = copy.source;
  image.scan = copy.scan;
  image.size = info.size;
  if (image.pixel_size_um) *image.pixel_size_um *= image.to_placed.a11;
  if (!info.pixel_size_um) {
    image.scan.pixel_aspect = aspect;
  } else if (!image.pixel_size_um || image.to_placed.a11 != 1) {
    image.pixel_size_um = info.pixel_size_um;
  }
}

}  // namespace

void check_scans(Survey& survey, Run& run) {
  for_each_placed(survey, "Checking the scans", run, [&](SurveyedImage& image) {
    if (!is_there(image.source)) return;
    if (survey.ours)
      return image.scan.look.empty() ? complete_record(survey, image, run) : check_scan(image);
    // Another program's picture is often a thumbnail, which says nothing of the slice's pixels.
    static_cast<void>(failure_of([&] {
      const ImageInfo info = describe_image(image.source);
      if (info.size == image.size) image.scan = record_of(image.scan.file, info);
    }));
  });
}

// An image with no copy keeps no place, since its points could be in either one's pixels.
void use_copies(Survey& survey, const fs::path& folder, Run& run) {
  const CopyFinder finder(folder, run);
  for_each_placed(survey, "Matching the images", run, [&](SurveyedImage& image) {
    const Section& section = survey.placed.sections[image.sections[0]];
    const std::optional<int> nr = section.parts == 1 ? section.nr : std::nullopt;
    use_copy(image, finder.find(image, with_look(survey, image), nr, survey.ours));
    for (ChannelFile& file : image.channel_files) {
      const std::vector<std::size_t> moved = finder.named(file.source.name);
      if (moved.size() == 1) file = {finder[moved[0]].source, file.label};
    }
  });
}

}  // namespace jetmatch
