#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jetmatch/measure/cells/settings.h"

namespace jetmatch {

inline constexpr const char* kCountSettingsFileName = "counting.json";

// How the cells of one channel are found.
struct CellChannel {
  // As the user chose it; empty for an image's only stain.
  std::string channel;
  // The class of its cells.
  std::string name;
  bool bright_field = false;
  // Whether the diameter is in microns, or in pixels of a size that is not known.
  bool in_microns = true;
  CellSettings settings;
};

// How the signal of one channel is told from its background.
struct MeasuredChannel {
  std::string channel;
  bool bright_field = false;
  // How far beyond its section's background a pixel must be, in the file's values.
  double threshold = 0;
};

// Brains can be compared only if they share these.
struct CountSettings {
  std::vector<CellChannel> detected;
  std::vector<MeasuredChannel> measured;
};

[[nodiscard]] std::string to_json(const CountSettings& settings);

// Empty if there is no such file. Throws std::runtime_error for a damaged file or a newer version.
[[nodiscard]] CountSettings read_count_settings(const std::filesystem::path& path);

}  // namespace jetmatch
