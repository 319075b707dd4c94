#include "jetmatch/io/image_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/io/decode/backdrop.h"
#include "jetmatch/io/decode/open.h"
#include "jetmatch/io/decode/shrink.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using decode::Layout;
using decode::layout_of;
using decode::naming;
using decode::Turn;

// The most values that one call returns: 4 GB of floats.
constexpr double kMostValues = 1e9;

cv::Size fitted(cv::Size size, int longest_side) {
  const int longest = std::max(size.width, size.height);
  if (longest_side <= 0 || longest <= longest_side) return size;
  const auto scaled = [&](int side) {
    return std::max(1, static_cast<int>(std::lround(1.0 * side * longest_side / longest)));
  };
  return {scaled(size.width), scaled(size.height)};
}

const decode::Level& smallest_that_serves(const Layout& layout, cv::Size box, cv::Size result) {
  // Rounding leaves a level a pixel short of its nominal size.
  const double step =
      1.0 * std::max(box.width, box.height) / (std::max(result.width, result.height) - 1.0);
  const decode::Level* best = &layout.levels.front();
  if (box == result) return *best;
  for (const decode::Level& level : layout.levels) {
    if (level.step.width <= step && level.step.width > best->step.width) best = &level;
  }
  return *best;
}

std::vector<Image> read_plane(const Layout& layout, int plane, const cv::Rect& box, cv::Size size) {
  const decode::Level& level = smallest_that_serves(layout, box.size(), size);
  const cv::Rect2d area(box.x / level.step.width, box.y / level.step.height,
                        box.width / level.step.width, box.height / level.step.height);
  std::vector<Image> bands = decode::shrink(*level.open(plane, decode::Access::kTopDown), area,
                                            size, layout.alpha ? layout.info.full_scale : 0);
  if (layout.alpha) {
    const Image opacity = bands.back();
    bands.pop_back();
    decode::add_backdrop(bands, opacity, layout.info.full_scale);
  }
  while (layout.painted && bands.size() > 1) {
    bands[0] = cv::max(bands[0], bands.back());
    bands.pop_back();
  }
  if (std::ssize(bands) != layout.bands) throw std::runtime_error("its pages differ in type");
  return bands;
}

Channels read(const Layout& layout, const ReadOptions& options) {
  const ImageInfo& info = layout.info;
  const int count = static_cast<int>(info.channels.size());
  if (options.channel && (*options.channel < 0 || *options.channel >= count)) {
    throw std::runtime_error(
        fmt::format("it has no channel {}; it has {}", *options.channel + 1, count));
  }
  const cv::Rect box = options.box.empty() ? cv::Rect({}, info.size) : options.box;
  const cv::Size size = fitted(box.size(), options.longest_side);
  if (1.0 * size.width * size.height * (options.channel ? layout.bands : count) > kMostValues) {
    throw std::runtime_error(fmt::format(
        "its {} x {} pixels are too many to hold at full size. Shrink it", box.width, box.height));
  }

  const Turn turn(layout.orientation);
  Channels result{info};
  for (int plane = 0; plane < count / layout.bands; ++plane) {
    if (options.channel && plane != *options.channel / layout.bands) continue;
    std::vector<Image> bands = read_plane(layout, plane, turn.stored(box, info.size), turn(size));
    if (options.channel) bands = {bands[*options.channel % layout.bands]};
    for (Image& band : bands) {
      turn.apply(band);
      result.images.push_back(band);
    }
  }
  return result;
}

}  // namespace

bool is_reduced_size(cv::Size size, cv::Size full) {
  if (size.empty() || size.width >= full.width) return false;
  const double height = 1.0 * full.height * size.width / full.width;
  return std::abs(height - size.height) <= 1 + 1.0 * size.height / size.width;
}

ImageInfo describe_image(const ImageSource& source) {
  return naming(source, [&] { return layout_of(source).info; });
}

Channels read_channels(const ImageSource& source, const ReadOptions& options) {
  return naming(source, [&] { return read(layout_of(source), options); });
}

Image read_image(const ImageSource& source, const ReadOptions& options) {
  return grey_of(read_channels(source, options));
}

Image grey_of(const Channels& channels) {
  const std::vector<Image>& images = channels.images;
  if (images.size() == 1) return images[0];
  Image grey;
  if (channels.info.colour) {
    // Rec. 601, as in Pillow and MATLAB, arranged so that equal channels give exactly their value.
    grey.create(images[0].size());
    for (int y = 0; y < grey.rows; ++y) {
      const float* red = images[0][y];
      const float* green = images[1][y];
      const float* blue = images[2][y];
      float* out = grey[y];
      for (int x = 0; x < grey.cols; ++x) {
        out[x] = green[x] + 0.299F * (red[x] - green[x]) + 0.114F * (blue[x] - green[x]);
      }
    }
    return grey;
  }
  grey = Image::zeros(images.at(0).size());
  for (const Image& image : images) grey += image;
  return grey / static_cast<double>(images.size());
}

int find_channel(const ImageInfo& info, const std::string& wanted, const std::string& image_name) {
  const int count = static_cast<int>(info.channels.size());
  const std::string key = lower_case(trimmed(wanted));
  std::vector<int> partly;
  std::vector<std::string> listed;
  for (int c = 0; c < count; ++c) {
    const std::string name = lower_case(info.channels[c]);
    if (key == std::to_string(c + 1) || (!key.empty() && trimmed(name) == key)) return c;
    if (key.size() > 1 && name.find(key) != std::string::npos) partly.push_back(c);
    listed.push_back(name.empty() ? std::to_string(c + 1)
                                  : fmt::format("{} ({})", c + 1, info.channels[c]));
  }
  if (partly.size() == 1) return partly[0];
  throw std::runtime_error(
      fmt::format("{}: it has no channel \"{}\"; it has {}. Choose one by name or number.",
                  image_name, wanted, fmt::join(listed, ", ")));
}

}  // namespace jetmatch
