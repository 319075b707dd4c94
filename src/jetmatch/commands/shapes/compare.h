#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/io/shape_settings.h"
#include "jetmatch/io/table.h"

namespace jetmatch {

// More are refused at once: their matrix would be a CSV file of a gigabyte.
constexpr std::size_t kMaxCompared = 10'000;

struct CompareOptions {
  std::vector<ImageSource> inputs;
  ModelOptions model;
};

struct CompareResult {
  ShapeSettings settings;
  std::vector<ImageSource> inputs;
  // The images that could be read: files in name order, pixels in memory in the order given.
  std::vector<std::string> names;
  // Symmetric: where the lattice moves, the mean of matching each image to the other.
  cv::Mat1f scores;
  // Why each of the others could not.
  std::vector<std::string> failures;

  // The names, then one column for each image.
  [[nodiscard]] Table table() const;
};

[[nodiscard]] CompareResult compare(const CompareOptions& options, Run& run);
// As CSV, with the heat map and the settings beside it.
void save(const CompareResult& result, const std::filesystem::path& path, Run& run);
// The bytes of a PNG file.
[[nodiscard]] std::string heat_map_png(const CompareResult& result);

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(CompareOptions& options);

}  // namespace jetmatch
