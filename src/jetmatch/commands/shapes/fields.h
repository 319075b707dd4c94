#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/io/shape_settings.h"

namespace jetmatch {

struct FieldsOptions {
  // Exactly one image.
  std::vector<ImageSource> inputs;
  ModelOptions model;
};

struct FieldsResult {
  ShapeSettings settings;
  std::vector<ImageSource> inputs;
  // As described: resized, and with bright lines for cosine cells.
  Image image;
  // One for each kernel, finest scale first: its cosine part, and its activation field before and
  // after any grouping. With vertices, `activations` ends with their planes.
  std::vector<Image> kernels;
  std::vector<Image> raw;
  std::vector<Image> activations;
  // The extension field of a horizontal edge in the middle (the broad one if the model has none):
  // its strength, and its direction in degrees clockwise, which is NaN outside it.
  Image strength;
  Image direction;
};

[[nodiscard]] FieldsResult fields(const FieldsOptions& options, Run& run);
// Pictures, arrays and the settings, in a folder.
void save(const FieldsResult& result, const std::filesystem::path& folder, Run& run);

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(FieldsOptions& options);

}  // namespace jetmatch
