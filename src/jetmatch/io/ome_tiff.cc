#include "jetmatch/io/ome_tiff.h"

#include <fmt/core.h>
#include <tiffio.h>

#include <cerrno>
#include <memory>
#include <opencv2/core.hpp>
#include <pugixml.hpp>
#include <sstream>
#include <system_error>

#include "jetmatch/io/text.h"
#include "jetmatch/io/version.h"

namespace jetmatch {
namespace {

constexpr double kMostPlainPixels = 2048.0 * 2048;
constexpr int kTileSide = 512;
// Classic TIFF ends at 4 GB; this leaves room for directories and for tiles that do not compress.
constexpr double kMostClassicBytes = 3e9;

using Tiff = std::shared_ptr<TIFF>;

[[noreturn]] void fail(const std::filesystem::path& path) {
  throw std::system_error(errno != 0 ? errno : EIO, std::generic_category(),
                          path.filename().string() + " could not be written");
}

Tiff open_tiff(const std::filesystem::path& path, const char* mode) {
  TIFF* file = TIFFOpen(path.c_str(), mode);
  if (file == nullptr) fail(path);
  return {file, TIFFClose};
}

bool is_tiled(const OmeLayout& layout) {
  return static_cast<double>(layout.size.width) * layout.size.height > kMostPlainPixels;
}

cv::Size block_size(const OmeLayout& layout) {
  return is_tiled(layout) ? cv::Size(kTileSide, kTileSide) : layout.size;
}

int samples_of(const OmeLayout& layout) { return layout.colour ? 3 : 1; }

int pages_per_plane(const OmeLayout& layout) {
  return static_cast<int>(layout.channels.size()) / samples_of(layout);
}

const char* type_name(int depth) {
  switch (depth) {
    case CV_8U:
      return "uint8";
    case CV_16U:
      return "uint16";
    case CV_16S:
      return "int16";
    case CV_32S:
      return "uint32";
    default:
      return "float";
  }
}

// Lengths have no unit, which in OME means microns.
std::string describe(const OmeLayout& layout) {
  pugi::xml_document document;
  pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  const auto add = [](pugi::xml_node node, const char* name, const auto& value) {
    node.append_attribute(name) = fmt::format("{}", value).c_str();
  };
  pugi::xml_node root = document.append_child("OME");
  add(root, "xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06");
  add(root, "Creator", fmt::format("jetmatch {}", version()));
  pugi::xml_node image = root.append_child("Image");
  add(image, "ID", "Image:0");
  pugi::xml_node pixels = image.append_child("Pixels");
  add(pixels, "ID", "Pixels:0");
  add(pixels, "DimensionOrder", "XYCZT");
  add(pixels, "Type", type_name(layout.depth));
  add(pixels, "SizeX", layout.size.width);
  add(pixels, "SizeY", layout.size.height);
  add(pixels, "SizeC", layout.channels.size());
  add(pixels, "SizeZ", layout.planes);
  add(pixels, "SizeT", 1);
  add(pixels, "Interleaved", layout.colour);
  if (layout.pixel_size_um) {
    add(pixels, "PhysicalSizeX", *layout.pixel_size_um);
    add(pixels, "PhysicalSizeY", *layout.pixel_size_um);
  }
  if (layout.plane_spacing_um) add(pixels, "PhysicalSizeZ", *layout.plane_spacing_um);
  for (int i = 0; i < pages_per_plane(layout); ++i) {
    pugi::xml_node channel = pixels.append_child("Channel");
    add(channel, "ID", fmt::format("Channel:0:{}", i));
    add(channel, "SamplesPerPixel", samples_of(layout));
    std::string name = valid_utf8(layout.channels[i]);
    std::erase_if(name, [](unsigned char letter) { return letter < ' '; });
    if (!layout.colour && !name.empty()) add(channel, "Name", name);
  }
  pugi::xml_node data = pixels.append_child("TiffData");
  add(data, "IFD", 0);
  add(data, "PlaneCount", layout.planes * pages_per_plane(layout));
  std::ostringstream text;
  document.save(text, "", pugi::format_raw);
  return text.str();
}

void set_tags(TIFF* file, const OmeLayout& layout) {
  TIFFSetField(file, TIFFTAG_IMAGEWIDTH, layout.size.width);
  TIFFSetField(file, TIFFTAG_IMAGELENGTH, layout.size.height);
  TIFFSetField(file, TIFFTAG_SAMPLESPERPIXEL, samples_of(layout));
  TIFFSetField(file, TIFFTAG_BITSPERSAMPLE, 8 * CV_ELEM_SIZE(layout.depth));
  const int whole = layout.depth == CV_16S ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
  TIFFSetField(file, TIFFTAG_SAMPLEFORMAT, layout.depth == CV_32F ? SAMPLEFORMAT_IEEEFP : whole);
  TIFFSetField(file, TIFFTAG_PHOTOMETRIC, layout.colour ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  TIFFSetField(file, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  if (layout.pixel_size_um) {
    TIFFSetField(file, TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER);
    TIFFSetField(file, TIFFTAG_XRESOLUTION, 1e4 / *layout.pixel_size_um);
    TIFFSetField(file, TIFFTAG_YRESOLUTION, 1e4 / *layout.pixel_size_um);
  }
  if (is_tiled(layout)) {
    TIFFSetField(file, TIFFTAG_TILEWIDTH, kTileSide);
    TIFFSetField(file, TIFFTAG_TILELENGTH, kTileSide);
  } else {
    TIFFSetField(file, TIFFTAG_ROWSPERSTRIP, layout.size.height);
  }
  if (is_tiled(layout) || layout.compressed) {
    TIFFSetField(file, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    TIFFSetField(file, TIFFTAG_ZIPQUALITY, 1);
  }
}

bool write_page(TIFF* file, const OmeLayout& layout, int plane, int page, const OmeBlocks& blocks) {
  const cv::Size size = block_size(layout);
  const auto write = is_tiled(layout) ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip;
  std::uint32_t index = 0;
  std::vector<cv::Mat> samples(samples_of(layout));
  for (int y = 0; y < layout.size.height; y += size.height) {
    for (int x = 0; x < layout.size.width; x += size.width) {
      const cv::Rect area = cv::Rect({x, y}, size) & cv::Rect({}, layout.size);
      for (int i = 0; i < std::ssize(samples); ++i) samples[i] = blocks(plane, page + i, area);
      cv::Mat block = cv::Mat::zeros(size, CV_MAKETYPE(layout.depth, samples_of(layout)));
      cv::merge(samples, block(cv::Rect({}, area.size())));
      if (write(file, index++, block.data, block.dataend - block.data) < 0) return false;
    }
  }
  return TIFFWriteDirectory(file) != 0;
}

}  // namespace

void write_ome_tiff(const std::filesystem::path& path, const OmeLayout& layout,
                    const OmeBlocks& blocks) {
  const double bytes = static_cast<double>(layout.size.width) * layout.size.height * layout.planes *
                       static_cast<double>(layout.channels.size()) * CV_ELEM_SIZE(layout.depth);
  const Tiff file = open_tiff(path, bytes > kMostClassicBytes ? "w8" : "w");
  TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, describe(layout).c_str());
  for (int plane = 0; plane < layout.planes; ++plane) {
    for (int page = 0; page < pages_per_plane(layout); ++page) {
      set_tags(file.get(), layout);
      if (!write_page(file.get(), layout, plane, page, blocks)) fail(path);
    }
  }
}

OmeBlocks ome_blocks_of(const std::filesystem::path& path, const OmeLayout& layout) {
  const cv::Size size = block_size(layout);
  // "m": a mapped file would count as memory in use. "c": keep a large strip in one piece.
  return [=, file = open_tiff(path, "rmc"), held = std::pair(-1, -1),
          block = cv::Mat(size, CV_MAKETYPE(layout.depth, samples_of(layout)))](
             int plane, int channel, const cv::Rect& area) mutable {
    const int page = plane * pages_per_plane(layout) + channel / samples_of(layout);
    const int across = (layout.size.width + size.width - 1) / size.width;
    const int index = area.y / size.height * across + area.x / size.width;
    const auto read = is_tiled(layout) ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    if (page != held.first && TIFFSetDirectory(file.get(), page) == 0) fail(path);
    if (std::pair(page, index) != held && read(file.get(), index, block.data, -1) < 0) fail(path);
    held = {page, index};
    cv::Mat sample;
    cv::extractChannel(block(cv::Rect({}, area.size())), sample, channel % samples_of(layout));
    return sample;
  };
}

}  // namespace jetmatch
