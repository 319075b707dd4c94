#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jetmatch/measure/cells/settings.h"

namespace jetmatch {

inline constexpr const char* kCountSettingsFileName = "counting.json";

// Where `detect` records the settings of a table.
[[nodiscard]] inline std::filesystem::path settings_beside(std::filesystem::path table) {
  return table += ".settings.json";
}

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

  // However the channel was chosen.
  friend bool operator==(const CellChannel& a, const CellChannel& b) {
    return a.name == b.name && a.bright_field == b.bright_field && a.in_microns == b.in_microns &&
           a.settings.diameter == b.settings.diameter &&
           a.settings.threshold == b.settings.threshold;
  }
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
