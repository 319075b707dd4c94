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
  // For compare_pairs, in place of `inputs`: a table of trials, and its column of conditions.
  std::filesystem::path pairs;
  std::string by;
};

struct CompareResult {
  ShapeSettings settings;
  std::vector<ImageSource> inputs;
  // The images that could be read, in the order given and with any repeats.
  std::vector<std::string> names;
  // Symmetric: where the lattice moves, the mean of matching each image to the other.
  cv::Mat1f scores;
  // Why each of the others could not.
  std::vector<std::string> failures;
  // Every image given, and whether it is among `names`.
  std::vector<std::pair<std::string, bool>> given;

  // The names, then one column for each image.
  [[nodiscard]] Table table() const;
};

[[nodiscard]] CompareResult compare(const CompareOptions& options, Run& run);
// As .npy or else CSV, with the heat map and the settings beside it. An array has no names, so it
// keeps a row and column of NaN for an image that failed.
void save(const CompareResult& result, const std::filesystem::path& path, Run& run);
// The bytes of a PNG file.
[[nodiscard]] std::string heat_map_png(const CompareResult& result);

// All but --out.
[[nodiscard]] std::vector<Flag> flags_of(CompareOptions& options);

}  // namespace jetmatch
