#pragma once

#include "jetmatch/commands/shapes/compare.h"

namespace jetmatch {

struct PairsResult {
  ShapeSettings settings;
  // The images and the table, so that no output replaces one.
  std::vector<ImageSource> inputs;
  // The user's rows and columns as text, then `score`: as in the matrix of `compare`, or empty if
  // either image failed.
  Table trials;
  // For each condition in order of appearance: n, mean, sd, sem, min, max. No columns if the
  // trials have no conditions.
  Table summary;
  std::vector<std::string> failures;
};

// Scores the trials of `options.pairs`.
[[nodiscard]] PairsResult compare_pairs(const CompareOptions& options, Run& run);
// As CSV, with any summary and the settings beside it.
void save(const PairsResult& result, const std::filesystem::path& path, Run& run);

}  // namespace jetmatch
