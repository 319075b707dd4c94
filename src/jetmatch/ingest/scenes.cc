#include "jetmatch/ingest/scenes.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <regex>
#include <set>

#include "jetmatch/ingest/content.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/ingest/words.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

// A pyramid's levels halve, give or take a pixel.
constexpr double kLeastReduction = 1.9;

// One file's pictures, and the names of those that are passed over.
struct Contents {
  std::vector<Picture> pictures;
  std::vector<std::string> passed_over;
};

// Exports put a slide's label in a file of its own, named as the scans are and then "label".
std::set<std::size_t> label_files(std::span<const ImageSource> files) {
  static const std::regex kName(
      R"((.*?[^ _-])(?:[ _-]+(?:label|macro)| - overview)(?:[ _-]?image)?$)");
  std::map<std::size_t, std::string> beginnings;
  std::set<std::string> others;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string name = lower_case(without_image_suffix(files[i].name));
    if (std::smatch match; std::regex_match(name, match, kName)) {
      beginnings[i] = match[1];
    } else {
      others.insert(name);
    }
  }
  std::set<std::size_t> labels;
  for (const auto& [i, beginning] : beginnings) {
    const auto next = others.lower_bound(beginning);
    if (next != others.end() && next->starts_with(beginning)) labels.insert(i);
  }
  return labels;
}

// Converters write each level of a pyramid as a picture of its own.
bool is_level_of(const Picture& small, const Picture& full) {
  const ImageInfo& a = small.info;
  const ImageInfo& b = full.info;
  if (!is_reduced_size(a.size, b.size) || b.size.width < kLeastReduction * a.size.width ||
      a.channels.size() != b.channels.size()) {
    return false;
  }
  if (b.pixel_size_um && a.pixel_size_um.value_or(HUGE_VAL) > kLeastReduction * *b.pixel_size_um)
    return true;
  bool same = false;
  static_cast<void>(failure_of([&] { same = show_the_same(small.source, full.source); }));
  return same;
}

Picture open_scene(ImageSource source, int scene) {
  source.selection.scene = scene;
  Picture picture{source};
  picture.failure = failure_of([&] { picture.info = describe_image(source); }).value_or("");
  picture.scan = record_of(source.name, picture.info);
  return picture;
}

Contents scenes_of(const ImageSource& file) {
  std::vector<Picture> all{open_scene(file, 0)};
  for (int scene = 1; scene < all[0].info.scenes; ++scene) all.push_back(open_scene(file, scene));
  const auto is_scan = [](const Picture& p) {
    return p.info.pixel_size_um && !names_slide_picture(p.info.scene);
  };
  const auto first_scan = std::ranges::find_if(all, is_scan);
  Contents contents;
  const Picture* latest = nullptr;
  for (const Picture& picture : all) {
    // A camera's picture of the slide is in colour, and has no pixel size where the scans have.
    const bool of_slide =
        names_slide_picture(picture.info.scene) ||
        (first_scan != all.end() && !picture.info.pixel_size_um && picture.info.colour &&
         without_digits(picture.info.scene) != without_digits(first_scan->info.scene));
    const bool is_level = !of_slide && latest != nullptr && is_level_of(picture, *latest);
    if (!of_slide) latest = &picture;
    if (all.size() == 1 || !(of_slide || is_level)) {
      contents.pictures.push_back(picture);
    } else {
      contents.passed_over.push_back(fmt::format(
          "{} - {}", file.name,
          picture.scan.scene.empty() ? fmt::format("Series {}", picture.source.selection.scene + 1)
                                     : picture.scan.scene));
    }
  }
  if (contents.pictures.empty()) {
    all[0].failure = file.name + ": it holds only pictures of the slide, such as its label.";
    contents.pictures = {all[0]};
  }
  return contents;
}

// A picture with planes becomes one with channels, a focal stack, or a picture for each slice.
void add_with_planes(Picture picture, const SceneOptions& options, bool is_series,
                     std::vector<Picture>& pictures) {
  Planes& planes = picture.source.selection.planes;
  if (picture.info.planes > 1) {
    const bool asked =
        picture.info.planes_may_be_channels && parse_number(options.channel).value_or(1) > 1;
    picture.failure =
        failure_of([&] {
          planes = asked ? Planes::kChannels
                         : (is_series ? Planes::kOne : use_of_planes(picture.source, picture.info));
          picture.info = describe_image(picture.source);
        }).value_or("");
  }
  if (planes != Planes::kOne) return pictures.push_back(picture);
  refuse_too_many(picture.info.planes);
  for (int plane = 0; plane < picture.info.planes; ++plane) {
    Picture& slice = pictures.emplace_back(picture);
    slice.source.selection.plane = plane;
    slice.scan.shares_file = true;
    slice.scan.scene = fmt::format(
        "{}slice {}", picture.info.scenes > 1 ? picture.scan.scene + " " : "", plane + 1);
  }
}

Contents contents_of(const ImageSource& file, const SceneOptions& options, bool alone) {
  Contents contents = scenes_of(file);
  const std::vector<Picture> scenes = std::exchange(contents.pictures, {});
  std::set<std::string> names;
  for (Picture scene : scenes) {
    // Names stand in paths and tables, and each must differ.
    std::string& name = scene.scan.scene;
    std::ranges::replace_if(
        name, [](char c) { return c == '/' || c == '\\' || c == '\n'; }, ' ');
    if (scenes.size() > 1 && (name.empty() || !names.insert(folded(name)).second)) {
      name = fmt::format("{}Series {}", name.empty() ? "" : name + " ",
                         scene.source.selection.scene + 1);
    }
    add_with_planes(scene, options, alone && scenes.size() == 1 && options.lone_stack_is_series,
                    contents.pictures);
  }
  for (int number = 0; Picture & picture : contents.pictures) {
    picture.scan.scene_number = ++number;
    if (contents.pictures.size() > 1) picture.source.name += " - " + picture.scan.scene;
  }
  return contents;
}

std::vector<std::string> notes_on(std::span<const Contents> files) {
  std::map<std::string, std::vector<std::string>> kinds;
  for (const Contents& file : files) {
    for (const std::string& name : file.passed_over) {
      kinds["Passed over as labels, overviews or smaller copies"].push_back(name);
    }
    for (const Picture& picture : file.pictures) {
      const Planes planes = picture.source.selection.planes;
      const char* kind = nullptr;
      if (picture.scan.scene_number == 1 && file.pictures.size() > 1) {
        kind = planes == Planes::kOne ? "Each slice is a section in"
                                      : "Each scene is read by itself in";
        kinds[kind].push_back(fmt::format("{} ({})", picture.scan.file, file.pictures.size()));
      }
      if (picture.info.planes == 1 || planes == Planes::kOne) continue;
      kind = planes == Planes::kDarkest ? "Focal planes are merged by their minimum in"
                                        : "Focal planes are merged by their maximum in";
      kinds[planes == Planes::kChannels ? "Pages are taken as channels in" : kind].push_back(
          picture.source.name);
    }
  }
  std::vector<std::string> notes;
  for (const auto& [kind, names] : kinds)
    notes.push_back(fmt::format("{}: {}.", kind, some_of(names)));
  return notes;
}

}  // namespace

bool names_slide_picture(const std::string& scene) {
  static const std::regex kName(
      R"((^|.*[^a-z])(label|macro|overview|thumbnail|(slide ?)?preview)[ _-]?(image)?[ _#]*\d*$)");
  return std::regex_match(lower_case(trimmed(scene)), kName);
}

ScanRecord record_of(const std::string& file, const ImageInfo& info) {
  return {.file = file,
          .scene = std::string(trimmed(info.scene)),
          .shares_file = info.scenes > 1,
          .stated_pixel_um = info.pixel_size_um,
          .pixel_aspect = info.pixel_aspect,
          .calibration = info.calibration,
          .slide = info.slide};
}

Pictures open_pictures(std::span<const ImageSource> files, const SceneOptions& options, Run& run) {
  const std::set<std::size_t> labels = label_files(files);
  std::vector<Contents> contents(files.size());
  run.for_each("Opening", files.size(), [&](std::size_t i) {
    contents[i] = labels.contains(i) ? Contents{{}, {files[i].name}}
                                     : contents_of(files[i], options, files.size() == 1);
  });
  Pictures result{{}, notes_on(contents)};
  for (Contents& file : contents) {
    std::ranges::move(file.pictures, std::back_inserter(result.pictures));
    refuse_too_many(result.pictures.size());
  }
  return result;
}

std::vector<ImageSource> list_scenes(const std::vector<ImageSource>& inputs) {
  std::vector<ImageSource> sources;
  for (const ImageSource& file : list_images(inputs)) {
    for (const Picture& picture : contents_of(file, {}, false).pictures)
      sources.push_back(picture.source);
  }
  return sources;
}

}  // namespace jetmatch
