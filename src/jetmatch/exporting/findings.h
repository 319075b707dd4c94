#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jetmatch/counting/survey.h"

namespace jetmatch {

struct CountedCell {
  // In the survey's image.
  PixelPoint pixel;
  MicronPoint point;
  Zone zone = kNoZone;
};

struct CountedClass {
  // "cells" if the points have no class.
  std::string name;
  // By section. Nothing where the class was not counted, which is not the same as no cells.
  std::vector<std::optional<std::vector<CountedCell>>> sections;
};

struct StoredTrack {
  std::string name;
  int series = 0;
  MicronPoint entry;
  MicronPoint tip;
};

// What `regions` and `tracks` left in a folder.
struct Findings {
  std::vector<CountedClass> classes;
  std::vector<StoredTrack> tracks;
};

// Cells are located anew, so they follow a section that was moved since they were counted. Throws
// std::runtime_error if they were counted on images or with damage that the survey lacks.
[[nodiscard]] Findings read_findings(const std::filesystem::path& folder, const Survey& survey,
                                     Run& run);

}  // namespace jetmatch
