#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/io/shape_settings.h"

#include "jetmatch/shapes/fields.h"

namespace jetmatch {

struct FieldsOptions {
  // Exactly one image.
  std::vector<ImageSource> inputs;
  ModelOptions model;
};

struct FieldsResult : Fields {
  ShapeSettings settings;
  std::vector<ImageSource> inputs;
};

[[nodiscard]] FieldsResult fields(const FieldsOptions& options, Run& run);
// Pictures, arrays and the settings, in a folder.
void save(const FieldsResult& result, const std::filesystem::path& folder, Run& run);

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(FieldsOptions& options);

}  // namespace jetmatch
