#pragma once

#include <tiffio.h>

#include <filesystem>
#include <memory>
#include <vector>

#include "jetmatch/io/decode/layout.h"

namespace jetmatch::decode {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

[[nodiscard]] Tiff open_tiff(const std::filesystem::path& path);

template <class Value>
Value tag(TIFF* tiff, ttag_t name) {
  Value value{};
  TIFFGetFieldDefaulted(tiff, name, &value);
  return value;
}

[[nodiscard]] std::string description_of(TIFF* tiff);

struct Page {
  cv::Size size;
  int samples = 1;
  int bits = 8;
  int format = SAMPLEFORMAT_UINT;
  int photometric = PHOTOMETRIC_MINISBLACK;
  bool alpha = false;
  bool planar = false;
  bool tiled = false;
  int compression = COMPRESSION_NONE;
  // By its resolution tags.
  PixelPoint pixel_um;
  // Whether it is marked as a smaller copy of another page.
  bool reduced = false;
  bool upright = true;
  toff_t offset = 0;
  // Where its bare pixels start, for a page that ImageJ wrote no directory for.
  toff_t bare_pixels = 0;
  std::vector<toff_t> smaller;

  // Whether its samples are in a form that libvips refuses: tiles with a plane for each sample,
  // floats of 16 or 64 bits, or 10, 12 or 14 bits packed.
  [[nodiscard]] bool needs_own_reader() const {
    return (planar && tiled) || (format == SAMPLEFORMAT_IEEEFP && bits != 32) ||
           (bits > 8 && bits % 8 != 0);
  }
  // Whether our own reader gives its values, which finds one page of many far sooner.
  [[nodiscard]] bool is_plain() const {
    const bool has_values = photometric == PHOTOMETRIC_MINISBLACK ||
                            photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_PALETTE;
    return has_values && upright &&
           (format == SAMPLEFORMAT_IEEEFP || bits == 16 ||
            (bits == 8 && format == SAMPLEFORMAT_UINT));
  }
  // Whether it also gives them just as libvips would, which keeps rows of tiles in memory.
  [[nodiscard]] bool has_plain_tiles() const {
    return tiled && is_plain() && samples == 1 && photometric == PHOTOMETRIC_MINISBLACK &&
           (compression == COMPRESSION_NONE || compression == COMPRESSION_LZW ||
            compression == COMPRESSION_ADOBE_DEFLATE || compression == COMPRESSION_DEFLATE);
  }
  [[nodiscard]] bool holds_same(const Page& other) const {
    return samples == other.samples && bits == other.bits && format == other.format;
  }
};

[[nodiscard]] Page current_page(TIFF* tiff);

// For a page that needs_own_reader() or is_plain().
[[nodiscard]] std::unique_ptr<Raster> raster_of_page(const std::filesystem::path& path,
                                                     const Page& page);

}  // namespace jetmatch::decode
