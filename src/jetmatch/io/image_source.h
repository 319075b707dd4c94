#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>

namespace jetmatch {

// What to make of a picture's planes, if it has several.
enum class Planes {
  kBrightest,  // Focal planes of a stain that is bright.
  kDarkest,    // The same in bright field.
  kChannels,   // Only where ImageInfo::planes_may_be_channels; otherwise as kBrightest.
  kOne,        // Serial sections, of which Selection::plane is read.
};

// One of the pictures in a file. Both indices count from 0.
struct Selection {
  int scene = 0;
  Planes planes = Planes::kBrightest;
  int plane = 0;
};

// An image that a user gave us, as a file or as pixels in memory.
struct ImageSource {
  std::filesystem::path path;
  // What tables and messages call it: the path below the folder given, or the base name.
  std::string name;
  // Used instead of `path` when not empty. Any depth; channels in RGB order.
  cv::Mat pixels;
  Selection selection;
};

}  // namespace jetmatch
