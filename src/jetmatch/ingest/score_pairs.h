#pragma once

#include <optional>

#include "jetmatch/ingest/read_shapes.h"

namespace jetmatch {

// Indices of two images.
struct ImagePair {
  std::size_t a = 0;
  std::size_t b = 0;
};

struct PairScores {
  // For each pair; nothing if either image failed.
  std::vector<std::optional<double>> scores;
  std::vector<DescribedImage> described;
};

// Reads the images in order, and keeps each description until its last partner has been read. So
// each is described once, unless more must wait than fit in half a gigabyte. Why an image failed
// becomes a warning, and is added to `failures`.
[[nodiscard]] PairScores score_pairs(std::span<const ImageSource> images,
                                     std::span<const ImagePair> pairs, const ShapeEncoder& encoder,
                                     Run& run, std::vector<std::string>& failures);

}  // namespace jetmatch
