#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "jetmatch/io/image_file.h"

namespace jetmatch::decode {

// Errors here give only the cause; image_file.cc adds the file's name.

enum class Access { kTopDown, kAnyOrder };

// Pixels that are decoded as they are asked for.
class Raster {
 public:
  virtual ~Raster() = default;
  [[nodiscard]] virtual cv::Size size() const = 0;
  // Interleaved bands, valid until the next call.
  [[nodiscard]] virtual cv::Mat strip(const cv::Rect& area) = 0;
};

// One resolution of an image.
struct Level {
  // Full-resolution pixels to one of this level's.
  cv::Size2d step{1, 1};
  std::function<std::unique_ptr<Raster>(int plane, Access)> open;
};

// Where a file keeps its pixels. Channel c is band c % bands of plane c / bands.
struct Layout {
  // Its size is as stored, before `orientation`.
  ImageInfo info;
  int bands = 1;
  // Whether one more band follows, for opacity.
  bool alpha = false;
  // Whether each plane is one channel that a palette has painted in red, green and blue.
  bool painted = false;
  // Whether any part can be decoded by itself.
  bool tiled = false;
  // As in EXIF, 1 to 8.
  int orientation = 1;
  // Full resolution first.
  std::vector<Level> levels;
};

[[nodiscard]] Layout layout_of_file(const std::filesystem::path& path, Selection selection);
[[nodiscard]] Layout layout_of_tiff(const std::filesystem::path& path, Selection selection);
[[nodiscard]] Layout layout_of_slide(const std::filesystem::path& path);
[[nodiscard]] Layout layout_of_pixels(const cv::Mat& pixels);

// Sets the channels for one plane of `bands` bands, not counting opacity.
void set_bands(Layout& layout, int bands, bool colour);

// Takes a pixel's width and height if an instrument could have meant them, and not if they are a
// printer's or a screen's.
void set_pixel_size(ImageInfo& info, PixelPoint um);

// The brightest or darkest of several rasters of one size and type, pixel by pixel.
[[nodiscard]] std::unique_ptr<Raster> projected(std::vector<std::unique_ptr<Raster>> planes,
                                                bool darkest);

}  // namespace jetmatch::decode
