#include "jetmatch/counting/stained_image.h"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/ingest/channel_files.h"
#include "jetmatch/io/shared_reader.h"
#include "jetmatch/io/text.h"
#include "jetmatch/measure/patches.h"
#include "jetmatch/measure/stains.h"

namespace jetmatch {
namespace {

// An image's looks are judged on so many patches of this side, and a series' on so many images.
constexpr std::size_t kPatches = 12;
constexpr int kPatchSide = 256;
constexpr std::size_t kJudgedImages = 3;
// A colour that follows another so closely is the same stain, tinted.
constexpr double kSameStain = 0.97;
// JPEG leaks up to this share of the brightest value into a colour that is empty.
constexpr double kLeastPeakShare = 0.25;
// Sizes that the atlas gives are those of one camera if they are within this factor.
constexpr double kSameScale = 1.3;

std::optional<Dye> dye_named(const std::string& channel) {
  const std::string name = lower_case(trimmed(channel));
  if (name == "dab") return Dye::kDab;
  if (name == "hematoxylin" || name == "haematoxylin") return Dye::kHematoxylin;
  return std::nullopt;
}

Image values_of(const cv::Mat& pixels, bool darkest) {
  std::vector<cv::Mat> colours{pixels};
  if (pixels.channels() > 1) {
    colours.clear();
    cv::split(pixels, colours);
  }
  cv::Mat& one = colours[0];
  for (const cv::Mat& other : std::span(colours).subspan(1))
    darkest ? cv::min(one, other, one) : cv::max(one, other, one);
  return one;
}

Image finite(Image values) {
  values.setTo(0, ~(cv::abs(values) <= FLT_MAX));
  return values;
}

std::vector<cv::Rect> patches_in(const ImageInfo& info) {
  return patches_of({{}, info.size}, kPatchSide, kPatches);
}

bool is_grey(SharedReader& file) {
  return std::ranges::all_of(patches_in(file.info()), [&](const cv::Rect& box) {
    const cv::Mat pixels = file.read(box);
    return cv::norm(values_of(pixels, true), values_of(pixels, false), cv::NORM_INF) == 0;
  });
}

std::vector<std::string> distinct_colours(SharedReader& file) {
  cv::Mat1f pixels;
  for (const cv::Rect& box : patches_in(file.info()))
    pixels.push_back(cv::Mat1f(file.read(box).reshape(1, box.area())));
  cv::Mat1d covariance;
  cv::Mat mean;
  cv::calcCovarMatrix(pixels, covariance, mean, cv::COVAR_NORMAL | cv::COVAR_ROWS, CV_64F);
  double highest = 0;
  cv::minMaxLoc(pixels, nullptr, &highest);
  std::vector<std::string> colours;
  for (int c = 0; c < covariance.rows; ++c) {
    double peak = 0;
    cv::minMaxLoc(pixels.col(c), nullptr, &peak);
    bool adds = covariance(c, c) > 0 && peak > kLeastPeakShare * highest;
    for (int other = 0; other < covariance.rows; ++other) {
      const bool stronger =
          std::pair(covariance(other, other), c) > std::pair(covariance(c, c), other);
      if (stronger && covariance(c, other) >
                          kSameStain * std::sqrt(covariance(c, c) * covariance(other, other)))
        adds = false;
    }
    if (adds) colours.push_back(file.info().channels[c]);
  }
  return colours;
}

// By series, the labels of the files that its channels are in.
std::vector<std::vector<std::string>> channel_labels(const Survey& survey) {
  std::vector<std::vector<std::string>> labels(survey.placed.series.size());
  for (const Section& section : survey.placed.sections) {
    for (const ChannelFile& file : section.channel_files)
      labels[section.series].push_back(file.label);
  }
  std::ranges::transform(labels, labels.begin(), sorted_labels);
  return labels;
}

}  // namespace

StainedImage::StainedImage(SurveyedImage image, std::vector<std::string> labels)
    : image_(std::move(image)), labels_(std::move(labels)) {}

std::shared_ptr<SharedReader> StainedImage::open(const ImageSource& source) const {
  const std::scoped_lock lock(files_->mutex);
  std::shared_ptr<SharedReader>& file = files_->by_name[source.name];
  if (!file) file = std::make_shared<SharedReader>(source);
  if (const cv::Size size = file->info().size; size != image_.size) {
    throw std::runtime_error(fmt::format(
        "{} is {} x {}, but was placed as {} x {}. If it is a resized copy, give its folder with "
        "--images.",
        source.name, size.width, size.height, image_.size.width, image_.size.height));
  }
  return file;
}

void StainedImage::close() const {
  const std::scoped_lock lock(files_->mutex);
  files_->by_name.clear();
}

bool StainedImage::unmixes(const std::string& channel) const {
  return image_.channel_files.empty() && dye_named(channel) && open(image_.source)->info().colour;
}

StainedImage::Plane StainedImage::plane_of(const std::string& channel) const {
  if (image_.channel_files.empty()) {
    const auto file = open(image_.source);
    const ImageInfo& info = file->info();
    if (channel.empty() && info.channels.size() == 1) return {file, 0, info.channels[0]};
    if (info.colour && (channel.empty() || dye_named(channel))) return {file};
    const int index = find_channel(info, channel, image_.source.name);
    return {file, index, info.channels[index]};
  }
  const std::string label = label_meant(labels_, channel).value_or(channel);
  std::vector<std::string> own;
  for (const ChannelFile& file : image_.channel_files) {
    if (folded(file.label) == folded(label)) return {open(file.source), {}, file.label};
    own.push_back(file.label);
  }
  throw std::runtime_error(fmt::format("{} has no channel \"{}\"; its files are {}.",
                                       image_.source.name, label, fmt::join(own, ", ")));
}

Signal StainedImage::read(const std::string& channel, Form form) const {
  const Plane plane = plane_of(channel);
  const ImageInfo& info = plane.file->info();
  std::optional<Dye> dye;
  if (unmixes(channel)) dye = dye_named(channel);
  const double white = info.full_scale;
  const auto convert = [=](const cv::Mat& pixels) {
    if (dye) return density_of(*dye, pixels, white);
    if (form == Form::kDensity)
      return optical_density(pixels.channels() > 1 ? values_of(pixels, true) : pixels, white);
    const Image values = values_of(pixels, false);
    return form == Form::kFinite && pixels.depth() == CV_32F ? finite(values) : values;
  };
  const auto reader = [=](const cv::Rect& box, int longest_side) {
    if (longest_side >= std::max(box.width, box.height))
      return convert(plane.file->read(box, plane.index));
    cv::Mat pixels;
    cv::merge(read_channels(plane.file->source(), {plane.index, box, longest_side}).images, pixels);
    return convert(pixels);
  };
  const std::string name = !dye ? plane.name : (dye == Dye::kDab ? "DAB" : "hematoxylin");
  return {{info.size, reader}, white, name};
}

bool StainedImage::looks_bright(const std::string& channel) const {
  if (unmixes(channel)) return true;
  const Plane plane = plane_of(channel);
  const ImageInfo& info = plane.file->info();
  std::vector<Image> patches;
  for (const cv::Rect& box : patches_in(info))
    patches.push_back(
        finite(values_of(plane.file->read(box, info.colour ? std::nullopt : plane.index), true)));
  return is_bright_field(patches, info.full_scale, info.colour && !is_grey(*plane.file));
}

std::vector<std::string> StainedImage::likely_channels() const {
  std::vector<std::string> names = labels_;
  if (image_.channel_files.empty()) {
    const auto file = open(image_.source);
    names = file->info().channels;
    if (names.size() == 1) return {""};
    if (file->info().colour) {
      if (looks_bright("")) return {is_grey(*file) ? "" : "DAB"};
      names = distinct_colours(*file);
      const std::string suffix = lower_case(image_.source.path.extension().string());
      if (names.size() > 1 && (suffix == ".jpg" || suffix == ".jpeg")) {
        throw std::runtime_error(
            fmt::format("{} shows {}, but JPEG smears a cell into the other colours. Choose one "
                        "with --channel.",
                        image_.source.name, fmt::join(names, ", ")));
      }
      return names.size() > 1 ? names : std::vector<std::string>{""};
    }
  }
  std::vector<std::string> all;
  std::vector<std::string> markers;
  for (std::size_t c = 0; c < names.size(); ++c) {
    const bool named = !names[c].empty() && std::ranges::count(names, names[c]) == 1;
    all.push_back(named ? names[c] : std::to_string(c + 1));
    if (counterstain_rank(names[c]) == 0) markers.push_back(all.back());
  }
  return markers.empty() ? all : markers;
}

std::vector<StainedImage> stained_images(const Survey& survey) {
  std::vector<double> fitted(survey.images.size());
  for (std::size_t i = 0; i < fitted.size(); ++i) {
    for (const std::size_t section : survey.images[i].sections) {
      if (!survey.images[i].pixel_size_um && survey.placed.placements[section].placed())
        fitted[i] = survey.pixel_um(survey.images[i], section);
    }
  }
  const std::vector<std::vector<std::string>> labels = channel_labels(survey);
  std::vector<StainedImage> images;
  for (std::size_t i = 0; i < fitted.size(); ++i) {
    SurveyedImage image = survey.images[i];
    if (fitted[i] > 0) {
      std::vector<double> alike = fitted;
      std::erase_if(alike, [&](double um) {
        return um > kSameScale * fitted[i] || kSameScale * um < fitted[i];
      });
      image.pixel_size_um = median_of(alike);
    }
    const int series = survey.placed.sections[image.sections.at(0)].series;
    images.emplace_back(std::move(image), labels[series]);
  }
  return images;
}

const StainedImage& image_with(std::size_t section, std::span<const StainedImage> images) {
  return *std::ranges::find_if(images, [&](const StainedImage& stained) {
    return std::ranges::count(stained.image().sections, section) > 0;
  });
}

bool is_bright_field(std::span<const StainedImage> images, const std::string& channel) {
  const std::size_t judged = std::min(kJudgedImages, images.size());
  int votes = 0;
  for (std::size_t i = 0; i < judged; ++i) {
    const StainedImage& image = images[spread_index(i, judged, images.size())];
    // Whoever reads it next will say what is wrong with it.
    std::ignore = failure_of([&] { votes += image.looks_bright(channel) ? 1 : -1; });
    if (images.size() > 1) image.close();
  }
  return votes > 0;
}

}  // namespace jetmatch
