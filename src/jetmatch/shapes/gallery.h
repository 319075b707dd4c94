#pragma once

#include <string>
#include <vector>

#include "jetmatch/shapes/shape_model.h"

namespace jetmatch {

// Stored graphs, in name order, all described by one model.
struct Gallery {
  struct Entry {
    std::string name;
    // Of the image's pixels, to tell when a probe is this very image.
    std::string fingerprint;
    // Before any resizing.
    cv::Size image_size;
    Graph graph;
  };

  ShapeModel model;
  std::vector<Entry> entries;
};

}  // namespace jetmatch
