#pragma once

#include <filesystem>
#include <opencv2/core/mat.hpp>
#include <string>

#include "jetmatch/geometry/point.h"

namespace jetmatch {

// Larger images are refused before any pixel is read. A whole slide at 40x is 200,000 x 100,000.
constexpr int kMaxImageSide = 1'000'000;
constexpr double kMaxImagePixels = 1e11;
constexpr int kMaxChannels = 128;
constexpr int kMaxFocalPlanes = 128;

// How ImageJ turns pixels into the lengths in its tables: (pixel - origin) x scale.
struct Calibration {
  PixelPoint scale{1, 1};
  PixelPoint origin;
};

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
