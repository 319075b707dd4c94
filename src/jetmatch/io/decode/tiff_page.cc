#include "jetmatch/io/decode/tiff_page.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/io/decode/vips_raster.h"

namespace jetmatch::decode {
namespace {

// The most bytes in one tile or strip.
constexpr double kLargestBlock = 1 << 30;

int depth_of(const Page& page) {
  if (page.format == SAMPLEFORMAT_IEEEFP && page.bits == 16) return CV_16F;
  if (page.format == SAMPLEFORMAT_IEEEFP && page.bits == 32) return CV_32F;
  if (page.format == SAMPLEFORMAT_IEEEFP && page.bits == 64) return CV_64F;
  if (page.format == SAMPLEFORMAT_UINT && page.bits == 8) return CV_8U;
  if (page.format == SAMPLEFORMAT_UINT && page.bits > 8 && page.bits <= 16) return CV_16U;
  if (page.format == SAMPLEFORMAT_INT && page.bits == 16) return CV_16S;
  throw std::runtime_error(fmt::format(
      "its {}-bit samples cannot be read. Save it with 8 or 16 bits, or as float", page.bits));
}

// Each row of `block` holds samples of `bits` end to end, highest bit first, as libtiff left them.
void unpack(cv::Mat& block, int bits) {
  const int count = block.cols * block.channels();
  const std::vector<std::uint8_t> packed(block.datastart, block.dataend);
  const std::size_t row_bytes = (static_cast<std::size_t>(count) * bits + 7) / 8;
  for (int y = 0; y < block.rows; ++y) {
    const std::uint8_t* next = &packed[y * row_bytes];
    std::uint32_t held = 0;
    for (int i = 0, available = 0; i < count; ++i) {
      for (; available < bits; available += 8) held = held << 8 | *next++;
      available -= bits;
      block.ptr<std::uint16_t>(y)[i] = held >> available & ((1U << bits) - 1);
    }
  }
}

// Reads through libtiff, a row of tiles or a strip at a time.
class BlockRaster : public Raster {
 public:
  BlockRaster(const std::filesystem::path& path, const Page& page)
      : tiff_(open_tiff(path)), page_(page) {
    TIFF* tiff = tiff_.get();
    if (TIFFSetSubDirectory(tiff, page.offset) == 0) throw_damaged();
    const double width = page.tiled ? tag<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : page.size.width;
    const double height =
        page.tiled
            ? tag<std::uint32_t>(tiff, TIFFTAG_TILELENGTH)
            : std::min<double>(tag<std::uint32_t>(tiff, TIFFTAG_ROWSPERSTRIP), page.size.height);
    if (width * height < 1 || width * height * page.samples * page.bits / 8 > kLargestBlock) {
      throw std::runtime_error("its pixels are in blocks too large to read. Save it in tiles");
    }
    block_.create(static_cast<int>(height), static_cast<int>(width),
                  CV_MAKETYPE(depth_of(page), page.planar ? 1 : page.samples));
    type_ = CV_MAKETYPE(std::min(block_.depth(), CV_32F), page.samples);
  }

  [[nodiscard]] cv::Size size() const override { return page_.size; }

  [[nodiscard]] cv::Mat strip(const cv::Rect& area) override {
    cv::Mat result(area.size(), type_);
    for (int top = area.y / block_.rows * block_.rows; top < area.br().y; top += block_.rows) {
      const cv::Rect wanted(area.x, top, area.width,
                            std::min(block_.rows, page_.size.height - top));
      if (wanted != held_area_) hold(wanted);
      const cv::Rect shared = wanted & area;
      held_(shared - wanted.tl()).copyTo(result(shared - area.tl()));
    }
    return result;
  }

 private:
  void hold(const cv::Rect& area) {
    held_area_ = {};
    held_.create(area.size(), type_);
    for (int left = area.x / block_.cols * block_.cols; left < area.br().x; left += block_.cols) {
      const cv::Point corner(left, area.y);
      const cv::Rect shared = cv::Rect(corner, block_.size()) & area;
      cv::Mat target = held_(shared - area.tl());
      for (int sample = 0; sample < page_.samples; sample += block_.channels()) {
        read_block(corner, sample);
        cv::Mat values = page_.planar ? cv::Mat() : target;
        block_(shared - corner).convertTo(values, target.depth());
        if (page_.planar) cv::insertChannel(values, target, sample);
      }
    }
    held_area_ = area;
  }

  void read_block(cv::Point corner, int sample) {
    TIFF* tiff = tiff_.get();
    const tmsize_t room = block_.dataend - block_.datastart;
    const tmsize_t read =
        page_.tiled
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, corner.x, corner.y, 0, sample),
                                  block_.data, room)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, corner.y, sample), block_.data,
                                   room);
    if (read < 0) throw_damaged();
    if (page_.bits % 8 != 0) unpack(block_, page_.bits);
  }

  Tiff tiff_;
  Page page_;
  int type_ = 0;
  cv::Mat block_;
  cv::Mat held_;
  cv::Rect held_area_;
};

// Rows of uncompressed pixels, straight from the file.
class BareRaster : public Raster {
 public:
  BareRaster(const std::filesystem::path& path, const Page& page)
      : file_(path, std::ios::binary),
        page_(page),
        swapped_(TIFFIsByteSwapped(open_tiff(path).get()) != 0) {}

  [[nodiscard]] cv::Size size() const override { return page_.size; }

  [[nodiscard]] cv::Mat strip(const cv::Rect& area) override {
    cv::Mat result(area.size(), CV_MAKETYPE(depth_of(page_), page_.samples));
    const auto pixel_bytes = static_cast<std::streamoff>(result.elemSize());
    for (int y = 0; y < area.height; ++y) {
      const std::streamoff first = std::streamoff{area.y + y} * page_.size.width + area.x;
      file_.seekg(static_cast<std::streamoff>(page_.bare_pixels) + first * pixel_bytes);
      if (!file_.read(result.ptr<char>(y), area.width * pixel_bytes)) throw_damaged();
    }
    const auto count = static_cast<tmsize_t>(result.total() * page_.samples);
    if (swapped_ && page_.bits == 16) TIFFSwabArrayOfShort(result.ptr<std::uint16_t>(), count);
    if (swapped_ && page_.bits == 32) TIFFSwabArrayOfLong(result.ptr<std::uint32_t>(), count);
    return result;
  }

 private:
  std::ifstream file_;
  Page page_;
  bool swapped_;
};

}  // namespace

std::string description_of(TIFF* tiff) {
  const char* text = tag<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  return text == nullptr ? "" : text;
}

Tiff open_tiff(const std::filesystem::path& path) {
  // Unmapped, and with each table of tiles left unread until it is needed.
  Tiff tiff(TIFFOpen(path.c_str(), "rmD"), TIFFClose);
  if (!tiff) throw_damaged();
  return tiff;
}

Page current_page(TIFF* tiff) {
  const auto side = [&](ttag_t name) {
    return static_cast<int>(std::min<std::uint32_t>(tag<std::uint32_t>(tiff, name), INT32_MAX));
  };
  Page page{.size = {side(TIFFTAG_IMAGEWIDTH), side(TIFFTAG_IMAGELENGTH)},
            .samples = tag<std::uint16_t>(tiff, TIFFTAG_SAMPLESPERPIXEL),
            .bits = tag<std::uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE),
            .format = tag<std::uint16_t>(tiff, TIFFTAG_SAMPLEFORMAT),
            .photometric = tag<std::uint16_t>(tiff, TIFFTAG_PHOTOMETRIC),
            .offset = TIFFCurrentDirOffset(tiff)};
  page.planar =
      page.samples > 1 && tag<std::uint16_t>(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const int unit = tag<std::uint16_t>(tiff, TIFFTAG_RESOLUTIONUNIT);
  const double unit_um = unit == RESUNIT_CENTIMETER ? 1e4 : (unit == RESUNIT_INCH ? 25400 : 0);
  page.pixel_um = {unit_um / tag<float>(tiff, TIFFTAG_XRESOLUTION),
                   unit_um / tag<float>(tiff, TIFFTAG_YRESOLUTION)};
  page.reduced = (tag<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
  page.upright = tag<std::uint16_t>(tiff, TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT;
  page.tiled = TIFFIsTiled(tiff) != 0;
  page.compression = tag<std::uint16_t>(tiff, TIFFTAG_COMPRESSION);
  std::uint16_t count = 0;
  std::uint16_t* extras = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &extras) != 0 && count == 1) {
    page.alpha = page.samples > 1 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
  }
  toff_t* offsets = nullptr;
  if (TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets) != 0) {
    page.smaller.assign(offsets, offsets + count);
  }
  return page;
}

std::unique_ptr<Raster> raster_of_page(const std::filesystem::path& path, const Page& page) {
  if (page.bare_pixels != 0) return std::make_unique<BareRaster>(path, page);
  return std::make_unique<BlockRaster>(path, page);
}

}  // namespace jetmatch::decode
