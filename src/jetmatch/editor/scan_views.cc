#include "jetmatch/editor/scan_views.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/ingest/fingerprint.h"
#include "jetmatch/ingest/pyramids.h"
#include "jetmatch/io/display.h"
#include "jetmatch/io/hasher.h"

namespace jetmatch {
namespace {

constexpr std::size_t kMostBytes = 384 << 20;
constexpr std::size_t kMostKept = 4096;
constexpr std::size_t kMostOpenFiles = 8;
constexpr int kTileSide = Pyramid::kTileSide;
constexpr int kTileQuality = 90;

std::string state_of(const ImageSource& source) {
  return fmt::format("{}\n{}", source.name, stamp_of(source.path));
}

std::vector<ImageSource> files_of(const Section& section) {
  std::vector<ImageSource> files;
  for (const ChannelFile& file : section.channel_files) files.push_back(file.source);
  return files.empty() ? std::vector{section.source} : files;
}

int top_level(cv::Size size) {
  int level = 0;
  while ((kTileSide << level) < std::max(size.width, size.height)) ++level;
  return level;
}

cv::Rect box_of(const ScanTile& tile, cv::Size size) {
  if (tile.level >= 0 && tile.level <= top_level(size)) {
    const int side = kTileSide << tile.level;
    if (tile.column >= 0 && tile.row >= 0 && tile.column <= (size.width - 1) / side &&
        tile.row <= (size.height - 1) / side) {
      return cv::Rect(tile.column * side, tile.row * side, side, side) & cv::Rect({}, size);
    }
  }
  throw std::invalid_argument("the picture has no such tile");
}

}  // namespace

ScanViews::Images ScanViews::kept(const std::string& key, const std::function<Images()>& read) {
  std::unique_lock lock(mutex_);
  const auto find = [&] { return std::ranges::find(kept_, key, &Kept::key); };
  if (const auto found = find(); found != kept_.end()) {
    kept_.splice(kept_.begin(), kept_, found);
    const std::shared_future<Images> images = found->images;
    lock.unlock();
    return images.get();
  }
  std::packaged_task<Images()> task(read);
  const std::shared_future<Images> future = task.get_future();
  kept_.push_front({key, future});
  lock.unlock();
  task();
  Images images;
  try {
    images = future.get();
  } catch (...) {
    lock.lock();
    kept_.remove_if([&](const Kept& entry) { return entry.key == key; });
    throw;
  }
  lock.lock();
  if (const auto own = find(); own != kept_.end()) {
    for (const Image& image : images) own->bytes += image.total() * sizeof(float);
  }
  std::size_t bytes = 0;
  std::size_t count = 0;
  kept_.remove_if([&](const Kept& entry) {
    return (bytes += entry.bytes) > kMostBytes || ++count > kMostKept;
  });
  return images;
}

std::string ScanViews::check(const Section& section) {
  const ImageSource& source = section.source;
  std::string state = state_of(source);
  static_cast<void>(kept(state, [&]() -> Images {
    const bool has_look = !section.scan.look.empty() && source.pixels.empty();
    if (describe_image(source).size == section.file_size &&
        (!has_look || is_unchanged(source, section.scan))) {
      return {};
    }
    throw std::runtime_error(source.name +
                             " has changed since it was placed. Run jetmatch place again.");
  }));
  return state;
}

Pyramid ScanViews::anatomy(const Section& section) {
  const auto read = [this, section](const cv::Rect& box, int longest_side) -> Image {
    Hasher area;
    for (const auto& outline : section.claim)
      area.add(outline.data(), outline.size() * sizeof(PixelPoint));
    area.add(&section.box, sizeof section.box).add(&box, sizeof box);
    const std::string key =
        fmt::format("{} {} {} {}", check(section), section.channel, longest_side, area.hex());
    return kept(key, [&] { return Images{anatomy_of(section).shrunk(box, longest_side)}; })[0]
        .clone();
  };
  return {section.box.size(), read};
}

ScanViews::Images ScanViews::read(const ImageSource& source, const cv::Rect& box, int level) {
  if (level > 0) {
    const int longest = std::max(box.width, box.height);
    return read_channels(source, {.box = box, .longest_side = ((longest - 1) >> level) + 1}).images;
  }
  // A file without tiles is then decoded once, however much a person pans over it.
  std::unique_lock lock(files_mutex_);
  const std::string key = state_of(source);
  auto file = std::ranges::find(files_, key, &OpenFile::key);
  if (file == files_.end()) {
    if (files_.size() == kMostOpenFiles) files_.pop_front();
    file = files_.insert(files_.end(), {key, std::make_shared<SharedReader>(source)});
  }
  const std::shared_ptr<SharedReader> reader = file->reader;
  lock.unlock();
  std::vector<cv::Mat> channels;
  cv::split(reader->read(box), channels);
  return {channels.begin(), channels.end()};
}

std::vector<Image> ScanViews::pixels(const Section& section, const ScanTile& tile) {
  const cv::Rect box = box_of(tile, section.file_size);
  const std::string key =
      fmt::format("{} tile {} {} {}", check(section), tile.level, tile.column, tile.row);
  return kept(key, [&] {
    if (section.channel_files.empty()) return read(section.source, box, tile.level);
    Images channels;
    for (const ImageSource& file : files_of(section)) {
      if (describe_image(file).size != section.file_size)
        throw std::runtime_error(file.name + " is not of the size of the other channels.");
      const Images colours = read(file, box, tile.level);
      // A channel that was saved as a file of its own may be tinted.
      Image& brightest = channels.emplace_back(colours[0]);
      for (const Image& colour : colours) brightest = cv::max(brightest, colour);
    }
    return channels;
  });
}

std::vector<ScanChannel> ScanViews::channels(const Section& section) {
  const Images all = pixels(section, {top_level(section.file_size)});
  const bool in_files = !section.channel_files.empty();
  std::vector<ScanChannel> channels;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const ImageSource& source = in_files ? section.channel_files[i].source : section.source;
    const ImageInfo info = describe_image(source);
    const bool is_primary = info.colour && !in_files;
    const std::string name = in_files ? section.channel_files[i].label : info.channels.at(i);
    const std::string number = std::to_string(i + 1);
    const bool is_anatomy = in_files ? source.name == section.source.name
                                     : all.size() == 1 || section.channel == number ||
                                           (!name.empty() && section.channel == name);
    const bool is_signal = !is_anatomy && !is_primary;
    const auto [low, high] =
        is_signal ? signal_range(all[i]) : display_range({info, is_primary ? all : Images{all[i]}});
    channels.push_back(
        {name.empty() ? number : name, is_anatomy, is_primary, low, high, info.full_scale});
  }
  return channels;
}

std::string ScanViews::picture(const Section& section, const ScanTile& tile,
                               std::span<const Lamp> lamps) {
  const Images channels = pixels(section, tile);
  std::vector<cv::Mat> primaries;
  for (int i = 0; i < 3; ++i) primaries.push_back(cv::Mat1b::zeros(channels[0].size()));
  for (const Lamp& lamp : lamps) {
    if (lamp.channel < 0 || lamp.channel >= std::ssize(channels))
      throw std::invalid_argument("the picture has no such channel");
    if (!(lamp.high > lamp.low)) throw std::invalid_argument("white must lie above black");
    const double gain = 255 / (lamp.high - lamp.low);
    cv::Mat bytes;
    channels[lamp.channel].convertTo(bytes, CV_8U, gain, -gain * lamp.low);
    for (int i = 0; i < 3; ++i) {
      if (lamp.rgb[i] > 0)
        cv::addWeighted(primaries[i], 1, bytes, lamp.rgb[i] / 255.0, 0, primaries[i]);
    }
  }
  cv::Mat merged;
  cv::merge(primaries, merged);
  return encode_jpeg(merged, kTileQuality);
}

}  // namespace jetmatch
