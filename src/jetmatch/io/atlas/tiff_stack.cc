#include "jetmatch/io/atlas/tiff_stack.h"

#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <opencv2/core.hpp>
#include <string>

#include "jetmatch/base/runs.h"
#include "jetmatch/io/atlas/volume_formats.h"

namespace jetmatch {
namespace {

// An open TIFF whose errors become exceptions, and do not reach libvips's global handlers.
class Tiff {
 public:
  Tiff(const std::filesystem::path& path, const char* mode) : path_(path) {
    TIFFOpenOptions* options = TIFFOpenOptionsAlloc();
    TIFFOpenOptionsSetErrorHandlerExtR(options, remember, &cause_);
    TIFFOpenOptionsSetWarningHandlerExtR(options, remember, nullptr);
    handle_.reset(TIFFOpenExt(path.c_str(), mode, options));
    TIFFOpenOptionsFree(options);
    require(handle_ != nullptr);
  }

  [[nodiscard]] TIFF* get() const { return handle_.get(); }
  template <class T>
  [[nodiscard]] T field(std::uint32_t tag) const {
    T value{};
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }
  void require(bool fine, const char* cause = "the file is damaged") const {
    if (fine && cause_.empty()) return;
    throw std::runtime_error(
        fmt::format("{}: {}", path_.string(), cause_.empty() ? cause : cause_));
  }

 private:
  static int remember(TIFF*, void* cause, const char*, const char* format, va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    if (cause != nullptr) *static_cast<std::string*>(cause) = text.data();
    return 1;
  }

  std::filesystem::path path_;
  std::string cause_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> handle_{nullptr, TIFFClose};
};

// Most tiles of a large label image lie within one region. Each such tile is compressed once, and
// its bytes are written again for all that are like it.
class LabelTiles {
 public:
  static constexpr int kSide = 64;

  explicit LabelTiles(const Tiff& tiff) : tiff_(tiff) {
    TIFFSetField(tiff.get(), TIFFTAG_TILEWIDTH, kSide);
    TIFFSetField(tiff.get(), TIFFTAG_TILELENGTH, kSide);
  }

  void write_row(const cv::Mat1i& rows) {
    for (int left = 0; left < rows.cols; left += kSide, ++index_) {
      const cv::Mat1i part = rows.colRange(left, std::min(left + kSide, rows.cols));
      cv::copyMakeBorder(part, tile_, 0, kSide - part.rows, 0, kSide - part.cols,
                         cv::BORDER_REPLICATE | cv::BORDER_ISOLATED);
      if (run_length(tile_[0], tile_.total()) < tile_.total()) {
        compress();
      } else if (std::vector<char>& bytes = plain_[tile_(0, 0)]; bytes.empty()) {
        compress();
        bytes.resize(TIFFGetStrileByteCount(tiff_.get(), index_));
        tiff_.require(TIFFReadRawTile(tiff_.get(), index_, bytes.data(), std::ssize(bytes)) > 0);
      } else {
        tiff_.require(TIFFWriteRawTile(tiff_.get(), index_, bytes.data(), std::ssize(bytes)) > 0);
      }
    }
  }

 private:
  void compress() { tiff_.require(TIFFWriteEncodedTile(tiff_.get(), index_, tile_.data, -1) > 0); }

  const Tiff& tiff_;
  std::uint32_t index_ = 0;
  cv::Mat1i tile_;
  std::map<int, std::vector<char>> plain_;
};

struct PageLayout {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  SampleType type{};
  friend bool operator==(const PageLayout&, const PageLayout&) = default;
};

PageLayout layout_of(const Tiff& tiff) {
  static const std::map<std::pair<int, int>, SampleType> kTypes{
      {{SAMPLEFORMAT_UINT, 8}, SampleType::kU8},     {{SAMPLEFORMAT_INT, 8}, SampleType::kI8},
      {{SAMPLEFORMAT_UINT, 16}, SampleType::kU16},   {{SAMPLEFORMAT_INT, 16}, SampleType::kI16},
      {{SAMPLEFORMAT_UINT, 32}, SampleType::kU32},   {{SAMPLEFORMAT_INT, 32}, SampleType::kI32},
      {{SAMPLEFORMAT_UINT, 64}, SampleType::kU64},   {{SAMPLEFORMAT_INT, 64}, SampleType::kI64},
      {{SAMPLEFORMAT_IEEEFP, 32}, SampleType::kF32}, {{SAMPLEFORMAT_IEEEFP, 64}, SampleType::kF64}};
  const auto type = kTypes.find({tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT),
                                 tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)});
  tiff.require(type != kTypes.end() && tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL) == 1,
               "a volume must be a stack of grey pages of 8, 16, 32 or 64 bits");
  return {tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
          tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH), type->second};
}

void read_page(const Tiff& tiff, const PageLayout& layout, std::byte* page) {
  const std::size_t sample = bytes_in(layout.type);
  const std::size_t row = layout.width * sample;
  if (TIFFIsTiled(tiff.get()) == 0) {
    const std::size_t size = row * layout.height;
    std::size_t done = 0;
    for (std::uint32_t strip = 0; done < size; ++strip) {
      const tmsize_t bytes =
          TIFFReadEncodedStrip(tiff.get(), strip, page + done, static_cast<tmsize_t>(size - done));
      tiff.require(bytes > 0);
      done += bytes;
    }
    return;
  }
  const auto width = tiff.field<std::uint32_t>(TIFFTAG_TILEWIDTH);
  const auto height = tiff.field<std::uint32_t>(TIFFTAG_TILELENGTH);
  tiff.require(std::max(width, height) <= kMaxVolumeSide);
  std::vector<std::byte> tile(TIFFTileSize(tiff.get()));
  for (std::uint32_t top = 0; top < layout.height; top += height) {
    for (std::uint32_t left = 0; left < layout.width; left += width) {
      tiff.require(TIFFReadTile(tiff.get(), tile.data(), left, top, 0, 0) > 0);
      for (std::size_t y = 0; y < std::min(height, layout.height - top); ++y) {
        std::memcpy(page + (top + y) * row + left * sample, &tile[y * width * sample],
                    std::min(width, layout.width - left) * sample);
      }
    }
  }
}

}  // namespace

VolumeFile open_tiff_stack(const std::filesystem::path& path) {
  // Not mapped, or every page read would count as our memory.
  const auto tiff = std::make_shared<Tiff>(path, "rm");
  const PageLayout layout = layout_of(*tiff);
  std::vector<std::uint64_t> offsets;
  do {
    offsets.push_back(TIFFCurrentDirOffset(tiff->get()));
    tiff->require(layout_of(*tiff) == layout, "its pages differ in size or type");
  } while (offsets.size() <= kMaxVolumeSide && TIFFReadDirectory(tiff->get()) != 0);
  tiff->require(true);

  VolumeFile file{.path = path, .format = VolumeFormat::kTiff, .type = layout.type};
  set_shape(file, {std::ssize(offsets), layout.height, layout.width});
  file.read = [tiff, layout, offsets](int first, int count) {
    const std::size_t page_bytes = bytes_in(layout.type) * layout.width * layout.height;
    const std::shared_ptr<std::byte[]> pages(new std::byte[page_bytes * count]);
    for (int i = 0; i < count; ++i) {
      tiff->require(TIFFSetSubDirectory(tiff->get(), offsets[first + i]) != 0);
      read_page(*tiff, layout, pages.get() + i * page_bytes);
    }
    return std::shared_ptr<const void>(pages, pages.get());
  };
  return file;
}

void write_tiff_stack(const std::filesystem::path& path, const TiffLayout& layout,
                      const std::function<cv::Mat(int, cv::Range)>& band) {
  constexpr int kBandPixels = 1 << 18;
  // Plain TIFF ends at 4 GB, and more programs read it than BigTIFF.
  constexpr double kLargestPlainBytes = 4e9;
  // ImageJ reads no tiles by itself, so they are kept for pictures too large for everyday use.
  constexpr double kMostUntiledPixels = 2e8;
  const auto [width, height] = layout.size;
  const int sample = CV_ELEM_SIZE1(layout.depth);
  const bool tiled =
      layout.compressed && layout.depth == CV_32S && 1.0 * width * height > kMostUntiledPixels;
  const int band_rows = tiled ? LabelTiles::kSide : std::clamp(kBandPixels / width, 1, height);
  const Tiff tiff(path,
                  1.0 * width * height * layout.pages * sample > kLargestPlainBytes ? "w8" : "w");
  for (int page = 0; page < layout.pages; ++page) {
    TIFFSetField(tiff.get(), TIFFTAG_IMAGEWIDTH, width);
    TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, height);
    TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, 8 * sample);
    TIFFSetField(tiff.get(), TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    TIFFSetField(tiff.get(), TIFFTAG_SAMPLESPERPIXEL, 1);
    TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    TIFFSetField(tiff.get(), TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    std::optional<LabelTiles> tiles;
    if (tiled) {
      tiles.emplace(tiff);
    } else {
      TIFFSetField(tiff.get(), TIFFTAG_ROWSPERSTRIP, band_rows);
    }
    if (layout.pixel_um) {
      TIFFSetField(tiff.get(), TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
      TIFFSetField(tiff.get(), TIFFTAG_XRESOLUTION, 1e4 / layout.pixel_um->width);
      TIFFSetField(tiff.get(), TIFFTAG_YRESOLUTION, 1e4 / layout.pixel_um->height);
    }
    if (layout.compressed) {
      TIFFSetField(tiff.get(), TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
      TIFFSetField(tiff.get(), TIFFTAG_ZIPQUALITY, 1);
    }
    for (int top = 0; top < height; top += band_rows) {
      const cv::Mat rows = band(page, {top, std::min(top + band_rows, height)});
      CV_Assert(rows.isContinuous() && rows.cols == width && rows.type() == layout.depth);
      if (tiles) {
        tiles->write_row(rows);
      } else {
        tiff.require(TIFFWriteEncodedStrip(tiff.get(), top / band_rows, rows.data,
                                           static_cast<tmsize_t>(rows.total() * sample)) > 0);
      }
    }
    tiff.require(TIFFWriteDirectory(tiff.get()) != 0);
  }
}

}  // namespace jetmatch
