#include "jetmatch/counting/cell_channels.h"

#include <fmt/format.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/base/statistics.h"
#include "jetmatch/image/tissue.h"
#include "jetmatch/io/image_file.h"
#include "jetmatch/io/text.h"
#include "jetmatch/measure/cells/labelling.h"

namespace jetmatch {
namespace {

constexpr std::size_t kSampledImages = 8;
// From a small nucleus to a motor neuron. The same in pixels is for 5x to 40x objectives.
constexpr CellSearch kSearchUm{.least_diameter = 4.5, .most_diameter = 40, .usual_diameter = 10};
constexpr CellSearch kSearchPx{.least_diameter = 4, .most_diameter = 64, .usual_diameter = 12};
// Even a large cell body has only three such pixels across.
constexpr double kCoarsestPixelUm = 5;
// Past this a view would have few pixels, and a patch no whole cell.
constexpr double kMostDiameterPx = 1000;
// A whole section is at least so many cells wide, and reaches at most this share of its image's
// edge.
constexpr double kLeastCellsAcross = 100;
constexpr double kMostTissueOnEdge = 0.1;
constexpr int kOverviewSide = 256;

double pixel_of(const StainedImage& stained, bool in_microns) {
  const SurveyedImage& image = stained.image();
  if (!in_microns) return 1;
  if (image.pixel_size_um) return *image.pixel_size_um;
  throw std::runtime_error(
      fmt::format("{} does not state its pixel size. Give it in µm with --pixel-size, or the "
                  "cells' size with --diameter-px.",
                  image.source.name));
}

// Without a diameter, any cell of the usual sizes must show.
void refuse_if_coarse(const StainedImage& image, bool in_microns, std::optional<double> diameter) {
  const double pixel = pixel_of(image, in_microns);
  const std::string& name = image.image().source.name;
  if (diameter && *diameter > kMostDiameterPx * pixel) {
    throw std::runtime_error(fmt::format(
        "{}: cells would be {:.0f} pixels wide, and the limit is {}. Check the diameter and the "
        "pixel size.",
        name, *diameter / pixel, kMostDiameterPx));
  }
  if (diameter ? *diameter >= kLeastDiameterPx * pixel : pixel <= kCoarsestPixelUm) return;
  if (!in_microns) {
    throw std::invalid_argument(
        fmt::format("--diameter-px is {}; it must be at least {}", *diameter, kLeastDiameterPx));
  }
  throw std::runtime_error(fmt::format(
      "{}: its pixel size of {:.3g} µm is too coarse for cells{}, which need {:.3g} µm or finer. "
      "Use the scans at full resolution (for `regions`, with --images), or `regions --measure`.",
      name, pixel, diameter ? fmt::format(" of {:g} µm", *diameter) : "",
      diameter ? *diameter / kLeastDiameterPx : kCoarsestPixelUm));
}

// Whether an image shows a section amid glass that is only a few such cells wide.
bool is_thumbnail(const CellImage& image, double diameter_px) {
  const Pyramid pixels = image.open();
  if (std::max(pixels.size().width, pixels.size().height) > kLeastCellsAcross * diameter_px)
    return false;
  const Tissue tissue = find_tissue(pixels.overview(kOverviewSide));
  if (!tissue.found() || tissue.sparse || std::min(tissue.mask.rows, tissue.mask.cols) < 3)
    return false;
  const Mask& mask = tissue.mask;
  const int on_edge =
      cv::countNonZero(mask) - cv::countNonZero(mask({1, 1, mask.cols - 2, mask.rows - 2}));
  return on_edge < kMostTissueOnEdge * 2 * (mask.rows + mask.cols);
}

// With no pixel size, only the picture can show that it is too coarse.
void refuse_thumbnails(std::span<const CellImage> images, double diameter_px,
                       const std::string& name) {
  std::size_t thumbnails = 0;
  for (const CellImage& image : images)
    std::ignore = failure_of([&] { thumbnails += is_thumbnail(image, diameter_px) ? 1 : 0; });
  if (2 * thumbnails <= images.size()) return;
  throw std::runtime_error(fmt::format(
      "{} seems to show a whole section in pixels too coarse for cells. Use the scans at full "
      "resolution, or if these are such, give --pixel-size or --diameter-px.",
      name));
}

// Of those that `test` does not throw for, a few that are spread over the series. If there are
// none, it throws for the first.
std::vector<StainedImage> sample_of(std::span<const StainedImage> images, Run& run,
                                    const std::function<void(const StainedImage&)>& test) {
  std::vector<const StainedImage*> fit;
  for (const StainedImage& image : images) {
    run.throw_if_cancelled();
    if (!failure_of([&] { test(image); })) fit.push_back(&image);
    if (images.size() > 1) image.close();
  }
  if (fit.empty()) test(images.front());
  std::vector<StainedImage> sample;
  const std::size_t count = std::min(kSampledImages, fit.size());
  for (std::size_t i = 0; i < count; ++i)
    sample.push_back(*fit[spread_index(i, count, fit.size())]);
  return sample;
}

std::vector<std::string> likely_channels(std::span<const StainedImage> images, Run& run) {
  std::vector<std::string> channels;
  const auto is_readable = [](const StainedImage& image) {
    std::ignore = describe_image(image.image().source);
  };
  // A colour may be empty in one picture.
  for (const StainedImage& image : sample_of(images, run, is_readable)) {
    std::ignore = failure_of([&] {
      std::vector<std::string> own = image.likely_channels();
      if (own.size() > channels.size()) channels = std::move(own);
    });
    if (images.size() > 1) image.close();
  }
  return channels.empty() ? images.front().likely_channels() : channels;
}

CellChannel settle(std::span<const StainedImage> images, const CellOptions& options,
                   std::size_t index, Run& run) {
  const std::size_t count = options.channels.size();
  const CellTuning tuning = options.tunings.empty() ? CellTuning() : options.tunings[index];
  auto in_um = number_for(index, count, options.diameters_um, "--diameter");
  const auto in_px = number_for(index, count, options.diameters_px, "--diameter-px");
  if (in_um && in_px) throw std::invalid_argument("give --diameter or --diameter-px, not both");
  if (!in_um && !in_px) in_um = tuning.diameter_um;
  if (in_px) refuse_if_coarse(images.front(), false, in_px);
  const auto has_size = [](const StainedImage& i) { return i.image().pixel_size_um.has_value(); };
  CellChannel channel{.channel = options.channels[index],
                      .in_microns = in_um || (!in_px && std::ranges::any_of(images, has_size))};
  CellSearch search = channel.in_microns ? kSearchUm : kSearchPx;
  search.diameter = in_um ? in_um : in_px;
  search.threshold = number_for(index, count, options.thresholds, "--threshold");
  if (!search.threshold) search.threshold = tuning.threshold;

  const std::vector<StainedImage> sample = sample_of(images, run, [&](const StainedImage& image) {
    const std::string name = image.stain(channel.channel, false).channel;
    refuse_if_coarse(image, channel.in_microns, search.diameter);
    if (channel.name.empty()) channel.name = name;
  });
  if (channel.name.empty()) channel.name = count == 1 ? "cell" : "channel " + channel.channel;
  channel.bright_field =
      options.bright_field ? *options.bright_field : is_bright_field(sample, channel.channel);

  std::vector<CellImage> opened;
  for (const StainedImage& image : sample) {
    const auto open = [&] {
      Pyramid pixels = image.stain(channel.channel, channel.bright_field).pixels;
      if (images.size() > 1) image.close();
      return pixels;
    };
    const double pixel = pixel_of(image, channel.in_microns);
    opened.push_back({open, pixel, image.image().scan.pixel_aspect});
    search.least_diameter = std::max(search.least_diameter, 1.01 * kLeastDiameterPx * pixel);
  }
  search.usual_diameter = std::max(search.usual_diameter, search.least_diameter);
  channel.settings = find_cell_settings(opened, search, run);
  if (channel.settings.doubtful && !channel.in_microns && !search.diameter)
    refuse_thumbnails(opened, channel.settings.diameter, sample.front().image().source.name);
  return channel;
}

}  // namespace

std::vector<CellChannel> settle_channels(std::span<const StainedImage> images,
                                         const CellOptions& options, Run& run) {
  if (images.empty()) throw std::runtime_error("there is no image to find cells in.");
  CellOptions chosen = options;
  if (chosen.channels.empty()) chosen.channels = likely_channels(images, run);
  if (chosen.channels.size() > kMostCellChannels) {
    throw std::invalid_argument(
        fmt::format("cells are found in at most {} channels at once; choose among {}",
                    kMostCellChannels, fmt::join(chosen.channels, ", ")));
  }
  std::vector<CellChannel> channels;
  for (std::size_t i = 0; i < chosen.channels.size(); ++i) {
    run.progress("Sizing cells", i, chosen.channels.size());
    const CellChannel channel = settle(images, chosen, i, run);
    if (std::ranges::count(channels, channel.name, &CellChannel::name) > 0)
      throw std::invalid_argument(fmt::format("the channel {} is given twice", channel.name));
    channels.push_back(channel);
  }
  return channels;
}

std::vector<CellChannel> settle_channels(const Survey& survey, const CellOptions& options,
                                         Run& run) {
  std::vector<StainedImage> images = stained_images(survey);
  std::erase_if(images, [&](const StainedImage& each) { return !survey.is_placed(each.image()); });
  return settle_channels(images, options, run);
}

CellFinder finder_of(const StainedImage& image, const CellChannel& channel, Run& run) {
  refuse_if_coarse(image, channel.in_microns, channel.settings.diameter);
  const Signal signal = image.stain(channel.channel, channel.bright_field);
  if (parse_number(channel.channel) && !signal.channel.empty() &&
      folded(signal.channel) != folded(channel.name)) {
    throw std::runtime_error(
        fmt::format("channel {} is {} in {}, but {} in the other images. Give the channel's name.",
                    channel.channel, signal.channel, image.image().source.name, channel.name));
  }
  return {signal.pixels, channel.settings.diameter / pixel_of(image, channel.in_microns),
          image.image().scan.pixel_aspect, run};
}

std::vector<std::string> describe(std::span<const CellChannel> channels) {
  std::vector<std::string> lines;
  for (const CellChannel& channel : channels) {
    lines.push_back(fmt::format(
        "Class {}: {}, with --diameter{} {} --threshold {}.{}", channel.name,
        channel.bright_field ? "dark on bright" : "bright on dark", channel.in_microns ? "" : "-px",
        channel.settings.diameter, channel.settings.threshold,
        channel.settings.supported ? "" : " Too few cells showed to learn these from."));
  }
  return lines;
}

}  // namespace jetmatch
