#include "jetmatch/io/decode/tiff_index.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <tuple>

#include "jetmatch/io/decode/vips_raster.h"
#include "jetmatch/io/text.h"

namespace jetmatch::decode {
namespace {

namespace fs = std::filesystem;

// The index of a file with more pages is kept, since each of its planes may be asked for in turn.
constexpr std::size_t kManyPages = 64;
// A picture with under this share of the largest one's pixels is no scene of the same slide.
constexpr double kSmallestScene = 0.1;

// ImageJ gives a stack of over 4 GB one directory, and puts the other pages' pixels behind the
// first.
bool add_bare_pages(TIFF* tiff, const fs::path& path, int count, std::vector<Page>& pages) {
  const Page first = pages[0];
  if (count < 2 || tag<std::uint16_t>(tiff, TIFFTAG_COMPRESSION) != COMPRESSION_NONE ||
      first.tiled || first.planar || !first.is_plain() || first.needs_own_reader()) {
    return false;
  }
  if (TIFFLastDirectory(tiff) == 0 && TIFFNumberOfDirectories(tiff) > 1) return false;
  const toff_t start = TIFFGetStrileOffset(tiff, 0);
  const toff_t bytes = TIFFScanlineSize64(tiff) * first.size.height;
  const toff_t room = fs::file_size(path) - std::min<toff_t>(start, fs::file_size(path));
  if (bytes == 0 || room / bytes < 2) return false;
  if (room / bytes < static_cast<toff_t>(count)) throw_damaged();
  pages.resize(count, first);
  for (int i = 0; i < count; ++i) pages[i].bare_pixels = start + i * bytes;
  return true;
}

// What ImageJ makes of the resolution tags. It takes 72 dots to the inch for no calibration.
std::optional<Calibration> calibration_of(TIFF* tiff, PixelPoint resolution,
                                          const ImageJDescription& imagej) {
  Calibration result{.origin = {imagej.number("xorigin"), imagej.number("yorigin")}};
  const bool for_screens =
      resolution.x == 72 && tag<std::uint16_t>(tiff, TIFFTAG_RESOLUTIONUNIT) == RESUNIT_INCH;
  if (resolution.x > 0 && !for_screens) {
    result.scale = {1 / resolution.x, 1 / (resolution.y > 0 ? resolution.y : resolution.x)};
  }
  const bool changes = result.scale.x != 1 || result.scale.y != 1 || length(result.origin) > 0;
  return changes ? std::optional(result) : std::nullopt;
}

// For a file that does not say what its pages are: each run of like pages is a picture.
void add_plain_scenes(std::span<const std::string> texts, TiffIndex& index) {
  const std::vector<Page>& pages = index.pages;
  const auto pixels = [](const Page& page) { return 1.0 * page.size.width * page.size.height; };
  const Page& largest = *std::ranges::max_element(pages, {}, pixels);
  for (int i = 0; i < std::ssize(pages); ++i) {
    const Page& page = pages[i];
    if (page.reduced && !largest.reduced) continue;
    TiffScene* latest = index.scenes.empty() ? nullptr : &index.scenes.back();
    const Page* before = latest != nullptr ? &pages[latest->pages[0][0]] : nullptr;
    if (before != nullptr && page.size == before->size && page.holds_same(*before)) {
      latest->pages[0].push_back(i);
      continue;
    }
    if (before != nullptr && is_reduced_size(page.size, before->size)) continue;
    const std::string text = lower_case(texts[i]);
    const bool of_slide =
        text.find("label") != std::string::npos || text.find("macro") != std::string::npos;
    if (of_slide && page.size != largest.size) continue;
    if (page.holds_same(largest) && page.tiled == largest.tiled &&
        pixels(page) >= kSmallestScene * pixels(largest)) {
      index.scenes.push_back({.pages = {{i}}, .channels = {""}});
    } else {
      ++index.unexplained_pages;
    }
  }
  if (index.scenes.empty()) throw_damaged();
}

TiffIndex read_index(const fs::path& path) {
  const Tiff tiff = open_tiff(path);
  TiffIndex index{{current_page(tiff.get())}};
  const std::string text = description_of(tiff.get());
  const ImageJDescription imagej(text);
  const PixelPoint resolution{tag<float>(tiff.get(), TIFFTAG_XRESOLUTION),
                              tag<float>(tiff.get(), TIFFTAG_YRESOLUTION)};
  index.calibration = calibration_of(tiff.get(), resolution, imagej);
  std::vector<std::string> texts{text};
  if (!add_bare_pages(tiff.get(), path, imagej.count("images"), index.pages)) {
    while (TIFFLastDirectory(tiff.get()) == 0) {
      if (TIFFReadDirectory(tiff.get()) == 0) throw_damaged();
      index.pages.push_back(current_page(tiff.get()));
      texts.push_back(description_of(tiff.get()));
    }
  }
  const int count = static_cast<int>(index.pages.size());
  index.scenes = parse_ome(text, count);
  if (index.scenes.empty()) index.scenes = imagej.scenes(count, resolution);
  if (index.scenes.empty()) index.scenes = parse_qptiff(texts);
  if (index.scenes.empty()) add_plain_scenes(texts, index);
  return index;
}

}  // namespace

std::shared_ptr<const TiffIndex> index_of_tiff(const fs::path& path) {
  static std::mutex mutex;
  static std::tuple<fs::path, std::uintmax_t, fs::file_time_type> kept_stamp;
  static std::shared_ptr<const TiffIndex> kept;
  const std::tuple stamp(fs::absolute(path), fs::file_size(path), fs::last_write_time(path));
  if (const std::scoped_lock lock(mutex); stamp == kept_stamp) return kept;
  auto index = std::make_shared<const TiffIndex>(read_index(path));
  if (index->pages.size() > kManyPages) {
    const std::scoped_lock lock(mutex);
    kept_stamp = stamp;
    kept = index;
  }
  return index;
}

}  // namespace jetmatch::decode
