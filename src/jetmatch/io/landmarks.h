#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/study/correction.h"

namespace jetmatch {

struct LandmarkRow {
  // As it was typed.
  std::string file;
  std::optional<int> part;
  // In the pixels of the file.
  Landmark landmark;
  // "landmarks.csv, line 12".
  std::string where;
};

// Reads a --landmarks table; an empty path has no rows. Throws std::runtime_error, naming the line,
// for a column or value that is missing.
[[nodiscard]] std::vector<LandmarkRow> read_landmarks(const std::filesystem::path& path);

// Throws likewise for a point that is well outside the atlas's brain, as one in mm or voxels is.
void check_landmarks(const std::filesystem::path& path, const Atlas& atlas);

}  // namespace jetmatch
