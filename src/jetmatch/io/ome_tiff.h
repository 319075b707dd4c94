#pragma once

#include <filesystem>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <optional>
#include <string>
#include <vector>

namespace jetmatch {

struct OmeLayout {
  cv::Size size;
  int planes = 1;
  // CV_8U, CV_16U, CV_16S, CV_32F, or CV_32S for unsigned 32-bit values.
  int depth = CV_8U;
  // A name for each channel, which may be empty.
  std::vector<std::string> channels;
  // Whether the channels are the red, green and blue of one picture.
  bool colour = false;
  std::optional<double> pixel_size_um;
  std::optional<double> plane_spacing_um;
  // Whether small planes are compressed too.
  bool compressed = false;
};

// One channel of part of a plane, in the layout's depth. Planes are asked for in order.
using OmeBlocks = std::function<cv::Mat(int plane, int channel, const cv::Rect& area)>;

// Writes straight to `path`, which should be a staged one, holding one block in memory at a time.
// Small planes are plain, for any program; large ones are tiled and compressed without loss.
void write_ome_tiff(const std::filesystem::path& path, const OmeLayout& layout,
                    const OmeBlocks& blocks);

// The blocks of a file that write_ome_tiff wrote with `layout`, for a file with planes of that
// size.
[[nodiscard]] OmeBlocks ome_blocks_of(const std::filesystem::path& path, const OmeLayout& layout);

}  // namespace jetmatch
