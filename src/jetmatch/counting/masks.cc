#include "jetmatch/counting/masks.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numbers>
#include <opencv2/core.hpp>
#include <set>

#include "jetmatch/counting/failures.h"
#include "jetmatch/ingest/inputs.h"
#include "jetmatch/io/box_reader.h"
#include "jetmatch/io/folder_walk.h"
#include "jetmatch/io/text.h"
#include "jetmatch/measure/cells/objects.h"
#include "jetmatch/measure/patches.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

// Read at a time.
constexpr int kBandPixels = 1 << 23;
// The background is the commonest value in so many patches of this side.
constexpr std::size_t kPatches = 32;
constexpr int kPatchSide = 128;
// More values than this cannot be classes, whatever their pieces.
constexpr std::size_t kMostClasses = 32;

struct MaskFile {
  fs::path path;
  std::size_t image = 0;
  // What its name says besides the image's.
  std::string marker;
  std::vector<MaskObject> objects;
  bool values_are_classes = false;
  bool colour = false;
  std::string failure;
};

[[noreturn]] void refuse_shades(const fs::path& path) {
  throw std::runtime_error(fmt::format(
      "{} has shades, as a photograph, a JPEG or a map of probabilities does. Save labels or a "
      "binary mask, as PNG or TIFF.",
      path.string()));
}

// Colours become 0xRRGGBB.
cv::Mat1i values_in(BoxReader& file, const cv::Rect& box, const fs::path& path) {
  std::vector<cv::Mat> planes;
  cv::split(file.read(box), planes);
  cv::Mat1i values;
  for (const cv::Mat& plane : planes) {
    const cv::Mat1i whole = plane;
    if (plane.depth() == CV_32F && cv::countNonZero(Image(whole) != plane) > 0) refuse_shades(path);
    values = values.empty() ? whole : cv::Mat1i(values * (UINT8_MAX + 1) + whole);
  }
  return values;
}

int background_of(BoxReader& file, const fs::path& path) {
  std::map<int, std::size_t> counts;
  for (const cv::Rect& box : patches_of({{}, file.info().size}, kPatchSide, kPatches)) {
    for (const int value : values_in(file, box, path)) ++counts[value];
  }
  // Labels count from 1, even where one object is larger than the gaps.
  if (counts.size() > kMostClasses && counts.contains(0)) return 0;
  return std::ranges::max_element(counts, {}, [](const auto& each) { return each.second; })->first;
}

void trace(MaskFile& mask, cv::Size image, Run& run) {
  BoxReader file({mask.path, valid_utf8(mask.path.string())});
  const cv::Size size = file.info().size;
  if (size != image && !is_reduced_size(size, image) && !is_reduced_size(image, size)) {
    throw std::runtime_error(fmt::format(
        "{} is {} x {}, but its image is {} x {}. A mask must show the whole image, at any scale.",
        mask.path.string(), size.width, size.height, image.width, image.height));
  }
  ObjectTracer tracer(background_of(file, mask.path));
  const int rows = std::max(1, kBandPixels / size.width);
  for (int y = 0; y < size.height; y += rows) {
    run.throw_if_cancelled();
    tracer.add(values_in(file, {0, y, size.width, std::min(rows, size.height - y)}, mask.path));
    if (tracer.is_shaded()) refuse_shades(mask.path);
  }
  const Affine2 to_image =
      Affine2::scaling(1.0 * image.width / size.width, 1.0 * image.height / size.height);
  mask.objects = tracer.objects();
  for (MaskObject& object : mask.objects)
    object = {to_image(object.centre), object.area_px * to_image.determinant(), object.value};
  mask.values_are_classes = tracer.values_are_classes();
  mask.colour = file.info().colour;
}

std::string marker_of(const fs::path& mask, const SurveyedImage& image) {
  std::string name = without_image_suffix(mask.filename());
  const std::string own = without_image_suffix(fs::path(image.source.name).filename());
  if (const auto at = lower_case(name).find(lower_case(own)); at != std::string::npos)
    name.erase(at, own.size());
  name.erase(0, name.find_first_not_of(" _-."));
  name.erase(name.find_last_not_of(" _-.") + 1);
  return valid_utf8(name);
}

std::vector<MaskFile> list_masks(const fs::path& folder, const Survey& survey,
                                 const ImageIndex& index, Run& run) {
  if (!fs::is_directory(folder))
    throw std::runtime_error(fmt::format("--masks {} is not a folder.", folder.string()));
  // Cellpose saves its masks among the images.
  std::set<fs::path> scans;
  for (const SurveyedImage& image : survey.images) {
    scans.insert(real_path(image.source.path));
    for (const ChannelFile& file : image.channel_files) scans.insert(real_path(file.source.path));
  }
  std::vector<MaskFile> masks;
  std::vector<MaskFile> own;
  std::vector<std::string> unmatched;
  for (const ImageSource& file : list_images({{folder}})) {
    const Meaning meaning = index.find_in_name_of(file.path);
    if (meaning.images.size() != 1) {
      unmatched.push_back(fmt::format("the mask {} {}. Name it after its image.",
                                      file.path.string(), meaning.doubt));
    } else if (const SurveyedImage& image = survey.images[meaning.images[0]];
               survey.is_placed(image)) {
      (scans.contains(real_path(file.path)) ? own : masks)
          .push_back({file.path, meaning.images[0], marker_of(file.path, image)});
    }
  }
  // Masks may themselves be what was placed.
  if (masks.empty()) masks = own;
  report_failures(unmatched, !masks.empty(), run);
  if (masks.empty())
    throw std::runtime_error(fmt::format("{} holds no mask of a placed image.", folder.string()));
  return masks;
}

}  // namespace

MaskObjects read_masks(const fs::path& folder, const Survey& survey, const ImageIndex& index,
                       Run& run) {
  std::vector<MaskFile> masks = list_masks(folder, survey, index, run);
  run.for_each("Reading masks", masks.size(), [&](std::size_t i) {
    masks[i].failure =
        failure_of([&] { trace(masks[i], survey.images[masks[i].image].size, run); }).value_or("");
  });
  MaskObjects result;
  std::vector<std::string> failures;
  std::set<std::size_t> images;
  std::set<std::pair<std::size_t, std::string>> kinds;
  std::set<int> values;
  bool by_value = false;
  for (const MaskFile& mask : masks) {
    result.files.push_back(mask.path);
    if (!mask.failure.empty()) failures.push_back(mask.failure);
    images.insert(mask.image);
    if (!kinds.emplace(mask.image, folded(mask.marker)).second) {
      throw std::runtime_error(fmt::format(
          "{} is a second mask of {} by the same name, so its objects would count twice. Keep one.",
          mask.path.string(), survey.images[mask.image].source.name));
    }
    std::set<int> own;
    for (const MaskObject& object : mask.objects) own.insert(object.value);
    by_value = by_value || (mask.values_are_classes && own.size() > 1);
    values.merge(own);
  }
  result.failed_inputs = report_failures(failures, failures.size() < masks.size(), run);
  by_value = by_value && values.size() <= kMostClasses;
  const bool by_marker = images.size() < masks.size();

  // Each marker is a count of its own, since an image may lack the mask of one.
  std::map<std::string, FoundPoints> counts;
  for (const MaskFile& mask : masks) {
    if (!mask.failure.empty()) continue;
    const std::string marker = by_marker && !mask.marker.empty() ? mask.marker : "object";
    FoundPoints& points = counts[marker];
    if (points.examined.empty()) {
      points.name = folder;
      points.csv = to_csv({{"file", "x", "y", "class", "diameter_px", "area_px"}});
      if (!by_value) points.classes = {marker};
    }
    points.examined.push_back(mask.image);
    for (const MaskObject& object : mask.objects) {
      const std::string value =
          mask.colour ? fmt::format("#{:06x}", object.value) : std::to_string(object.value);
      append_csv_row(
          points.csv,
          std::array<Cell, 6>{survey.images[mask.image].source.name, rounded(object.centre.x, 2),
                              rounded(object.centre.y, 2), by_value ? marker + " " + value : marker,
                              rounded(2 * std::sqrt(object.area_px / std::numbers::pi), 1),
                              rounded(object.area_px, 2)});
      points.images.push_back(static_cast<std::uint32_t>(mask.image));
    }
  }
  for (auto& [marker, points] : counts) result.counts.push_back(std::move(points));
  return result;
}

}  // namespace jetmatch
