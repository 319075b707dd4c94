#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/gabor/large_vector.h"
#include "jetmatch/io/shape_settings.h"
#include "jetmatch/io/table.h"

namespace jetmatch {

struct JetsOptions {
  // Exactly one image.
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
  // Row by row, in pixel indices after any resizing; and the map back to the input's.
  std::vector<cv::Point> nodes;
  Affine2 to_input;
  // Of each array below: (rows, columns, scales, orientations), or (nodes, scales, orientations)
  // for `at`. With vertices, two more scales hold them and curvature.
  std::vector<std::size_t> shape;
  // The values that the model compares; for simple cells, the magnitudes of their two parts.
  LargeVector<float> magnitudes;
  // If asked for, in radians: 0..2 pi for the Biederman lab's preset, else -pi..pi.
  LargeVector<float> phases;
  // With an extension field or other grouping: the magnitudes before it.
  LargeVector<float> raw;
  // For simple cells: each node's real parts, then its imaginary parts, as twice as many scales.
  LargeVector<float> parts;

  // node, x, y, scale, orientation, magnitude, phase, and whatever else applies.
  [[nodiscard]] Table table() const;
};

[[nodiscard]] JetsResult jets(const JetsOptions& options, Run& run);
// As .csv or .npy, with the settings beside it.
void save(const JetsResult& result, const std::filesystem::path& path, Run& run);

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(JetsOptions& options);

}  // namespace jetmatch
