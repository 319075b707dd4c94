#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/gabor/large_vector.h"
#include "jetmatch/io/shape_settings.h"
#include "jetmatch/io/table.h"

namespace jetmatch {

struct JetsOptions {
  // Images and folders. Their order and any repeats are kept.
  std::vector<ImageSource> inputs;
  // With neither a preset nor a size, the image keeps its own size.
  ModelOptions model;
  // Nodes as "X,Y", in the input's pixel indices, or every stride-th pixel after any resizing.
  // With neither, the nodes are the model's lattice.
  std::vector<std::string> at;
  std::optional<int> stride;
  bool phases = false;
  // Bring each jet to unit length.
  bool normalize = false;
};

struct JetsResult {
  ShapeSettings settings;
  std::vector<ImageSource> inputs;
  // Image by image and row by row, in pixel indices after any resizing.
  std::vector<cv::Point> nodes;
  // The map back to the input's pixel indices, if there is one image.
  Affine2 to_input;
  // If there are several: each one's name and map. One that failed has no map, and NaN for values.
  struct OfImage {
    std::string name;
    std::optional<Affine2> to_input;
  };
  std::vector<OfImage> several;
  std::vector<std::string> failures;
  // Of each array below: (rows, columns, scales, orientations), or (nodes, scales, orientations)
  // for `at`. With vertices, two more scales hold them and curvature. Several images add a first
  // axis.
  std::vector<std::size_t> shape;
  // The values that the model compares; for simple cells, the magnitudes of their two parts.
  LargeVector<float> magnitudes;
  // If asked for, in radians: 0..2 pi for the Biederman lab's preset, else -pi..pi.
  LargeVector<float> phases;
  // With an extension field or other grouping: the magnitudes before it.
  LargeVector<float> raw;
  // For simple cells: each node's real parts, then its imaginary parts, as twice as many scales.
  LargeVector<float> parts;

  [[nodiscard]] std::vector<std::string> names() const;
  // `shape`, or for `parts`, that with twice the scales.
  [[nodiscard]] std::vector<std::size_t> shape_of(const LargeVector<float>& array) const;
  // Any file, then node, x, y, scale, orientation, magnitude, phase, and whatever else applies.
  [[nodiscard]] Table table() const;
};

[[nodiscard]] JetsResult jets(const JetsOptions& options, Run& run);
// As .csv or .npy, with the settings beside it.
void save(const JetsResult& result, const std::filesystem::path& path, Run& run);

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(JetsOptions& options);

}  // namespace jetmatch
