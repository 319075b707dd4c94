#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/image/image.h"
#include "jetmatch/study/image_source.h"

namespace jetmatch {

// A file's content decides its format. Sizes and boxes are in full-resolution pixels, after any
// EXIF turn. Errors are std::runtime_error and start with the source's name. Each call works on
// the calling thread alone, and any number may run at once.

struct ImageInfo {
  // Of a slide that was scanned in part, the scanned bounds, as QuPath and Bio-Formats have it.
  cv::Size size;
  // A name for each channel: the file's own, or "red", "green" and "blue", or else empty.
  // Transparency is not a channel.
  std::vector<std::string> channels;
  // Whether the channels are the red, green and blue of one picture.
  bool colour = false;
  // Absent unless the file states one that a microscope or scanner could have; 72 dpi is not.
  std::optional<double> pixel_size_um;
  // That size is a pixel's width. This is its height over its width.
  double pixel_aspect = 1;
  std::optional<Calibration> calibration;
  // The whole slide, in these pixels, if it reaches beyond them.
  cv::Rect slide;
  // The largest value that a pixel can hold, such as 255 or 65535, and 1 for floating point.
  double full_scale = 255;

  // How many pictures the file holds, and what it calls this one.
  int scenes = 1;
  std::string scene;
  // Focal planes or serial sections, before Selection::planes is applied.
  int planes = 1;
  std::optional<double> plane_spacing_um;
  // The file does not say what its planes are, and they are few.
  bool planes_may_be_channels = false;
  // What the file holds that cannot be selected, such as later time points; worth a warning.
  std::string left_out;
};

// Whether `size` is smaller than `full` and has its shape, to the pixel, as a pyramid's levels do.
[[nodiscard]] bool is_reduced_size(cv::Size size, cv::Size full);

// Reads the header only.
[[nodiscard]] ImageInfo describe_image(const ImageSource& source);

struct ReadOptions {
  // Counted from 0. Left out, colour gives its luminance and other channels their mean.
  std::optional<int> channel;
  // Empty means the whole image.
  cv::Rect box;
  // Shrinks by averaging, corners on corners, until no side exceeds this; never enlarges. Memory
  // then depends on the result's size, not the file's. Zero keeps every pixel.
  int longest_side = 0;
};

// Values are the file's own, not rescaled; any that is not finite becomes 0. What is transparent
// takes a shade that lets the rest show: black lines on nothing come out on white, white on black.
[[nodiscard]] Image read_image(const ImageSource& source, const ReadOptions& options = {});

struct Channels {
  ImageInfo info;
  std::vector<Image> images;
};

// Every channel (or just `options.channel`), decoding the file once.
[[nodiscard]] Channels read_channels(const ImageSource& source, const ReadOptions& options = {});

// What read_image makes of all the channels.
[[nodiscard]] Image grey_of(const Channels& channels);

// The channel that a user means by a name in any case, or by a number counted from 1, as an index
// from 0. Throws, listing the channels, if there is none.
[[nodiscard]] int find_channel(const ImageInfo& info, const std::string& wanted,
                               const std::string& image_name);

// Whether a folder's listing should take this file for an image. That includes formats that we
// only recognise, such as CZI, so that the user hears of them.
[[nodiscard]] bool has_image_suffix(const std::filesystem::path& path);

// `name` without such a suffix, or ".ome" before it.
[[nodiscard]] std::string without_image_suffix(std::string name);

// A file's bytes, from grey, RGB or (PNG only) RGBA pixels of 8 or (PNG only) 16 bits.
[[nodiscard]] std::string encode_png(const cv::Mat& pixels);
[[nodiscard]] std::string encode_jpeg(const cv::Mat& pixels, int quality = 85);

// The pixels of what encode_jpeg made.
[[nodiscard]] cv::Mat decode_jpeg(std::string bytes);
[[nodiscard]] cv::Size size_of_jpeg(const std::string& bytes);

// Call before using libvips directly.
void start_vips();

}  // namespace jetmatch
