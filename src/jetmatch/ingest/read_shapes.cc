#include "jetmatch/ingest/read_shapes.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <optional>
#include <stdexcept>
#include "jetmatch/io/decode/open.h"
#include "jetmatch/io/decode/svg_picture.h"
#include "jetmatch/io/hasher.h"
#include "jetmatch/io/image_file.h"

#include "jetmatch/shapes/metric.h"

namespace jetmatch {
namespace {

constexpr double kFullScale8Bit = 255;
constexpr double kFullScale16Bit = 65535;
// An SVG is drawn this much larger than it is described, and then shrunk as any picture is.
constexpr int kSvgOversampling = 2;
// Beyond this, squares of the responses would overflow a float.
constexpr double kLargestPixelValue = 1e12;

// Floating-point pixels have no full scale, and stay as they are.
Image eight_bit_grey(Channels channels, Grey rule) {
  const bool averaged = rule == Grey::kMean && channels.info.colour;
  if (averaged) channels.info.colour = false;
  Image grey = grey_of(channels);
  if (channels.info.full_scale == kFullScale16Bit)
    grey = Image(grey * (kFullScale8Bit / kFullScale16Bit));
  if (averaged && channels.info.full_scale > 1) {
    for (float& value : grey) value = std::round(value);
  }
  return grey.isContinuous() ? grey : grey.clone();
}

Channels picture_channels(const ImageSource& source, const ShapeModel& model) {
  if (model.size == 0) {
    const cv::Size size = describe_image(source).size;
    if (std::max(size.width, size.height) > kMaxShapeSide) {
      throw std::runtime_error(
          fmt::format("{} is {} x {} px, and the limit for a side is {}. Shrink it with --size.",
                      source.name, size.width, size.height, kMaxShapeSide));
    }
  }
  return read_channels(source, {.longest_side = kMaxShapeSide});
}

Channels svg_channels(const ImageSource& source, const ShapeModel& model) {
  const int side = std::min(kSvgOversampling * model.size, kMaxShapeSide);
  const decode::SvgPicture drawn =
      decode::naming(source, [&] { return decode::draw_svg(source.path, side, kMaxShapeSide); });
  Channels channels = read_channels({.name = source.name, .pixels = drawn.pixels});
  channels.info.size = drawn.size;
  return channels;
}

}  // namespace

std::string ShapeImage::fingerprint() const {
  return Hasher().add(grey.data, grey.total() * sizeof(float)).hex();
}

ShapeImage read_shape(const ImageSource& source, const ShapeModel& model) {
  const bool is_svg = source.pixels.empty() && decode::has_svg_suffix(source.path);
  const Channels channels = is_svg ? svg_channels(source, model) : picture_channels(source, model);
  const Image grey = eight_bit_grey(channels, model.grey);
  const bool is_eight_bit = channels.info.full_scale == kFullScale8Bit;
  if (!is_eight_bit && cv::norm(grey, cv::NORM_INF) * model.gain > kLargestPixelValue) {
    throw std::runtime_error(fmt::format("{} has values beyond {:.3g}. Scale them down.",
                                         source.name, kLargestPixelValue / model.gain));
  }
  FittedImage fitted = fit_image(grey, channels.info.size, model);
  const DescribedImage note{source.name, channels.info.size, fitted.pixels.size()};
  return {std::move(fitted), note, grey};
}

Description describe_shape(const ShapeImage& image, const ShapeEncoder& encoder) {
  try {
    return encoder.describe(image.fitted.pixels, image.fitted.seen);
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(image.note.name + ": " + error.what());
  }
}

std::vector<char> try_each(std::span<const ImageSource> sources, std::string_view stage, Run& run,
                           std::vector<std::string>& failures,
                           const std::function<void(std::size_t)>& work) {
  std::vector<std::optional<std::string>> errors(sources.size());
  const auto attempt = [&](std::size_t i) {
    errors[i] = failure_of([&] { work(i); });
    if (errors[i] && errors[i]->find(sources[i].name) == std::string::npos) {
      errors[i] = sources[i].name + ": " + *errors[i];
    }
  };
  if (stage.empty()) {
    run.for_each(sources.size(), attempt);
  } else {
    run.for_each(stage, sources.size(), attempt);
  }
  std::vector<char> succeeded;
  for (const auto& error : errors) {
    succeeded.push_back(static_cast<char>(!error));
    if (!error) continue;
    run.warn(*error);
    failures.push_back(*error);
  }
  return succeeded;
}

Gallery describe_gallery(std::vector<ImageSource>& sources, const ShapeEncoder& encoder, Run& run,
                         std::vector<std::string>& failures) {
  std::vector<Gallery::Entry> entries(sources.size());
  const auto described = try_each(sources, "describing", run, failures, [&](std::size_t i) {
    const ShapeImage image = read_shape(sources[i], encoder.model());
    entries[i] = {sources[i].name, image.fingerprint(), image.note.size,
                  describe_shape(image, encoder).graph};
  });
  Gallery gallery{encoder.model()};
  std::vector<ImageSource> kept;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (described[i] == 0) continue;
    warn_if_blank(entries[i].graph, entries[i].name, run);
    gallery.entries.push_back(std::move(entries[i]));
    kept.push_back(sources[i]);
  }
  if (kept.empty()) throw std::runtime_error("no image could be described: " + failures.back());
  sources = std::move(kept);
  return gallery;
}

std::vector<DescribedImage> notes_of(const Gallery& gallery) {
  const int side = gallery.model.size;
  std::vector<DescribedImage> notes;
  for (const Gallery::Entry& entry : gallery.entries) {
    notes.push_back(
        {entry.name, entry.image_size, side > 0 ? cv::Size(side, side) : entry.image_size});
  }
  return notes;
}

void warn_if_blank(const Graph& graph, const std::string& name, Run& run) {
  if (!is_blank(graph)) return;
  run.warn(name + " is blank at every node, so its scores say nothing about shape.");
}

}  // namespace jetmatch
