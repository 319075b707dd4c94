#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/survey.h"
#include "jetmatch/measure/track.h"

namespace jetmatch {

struct TrackClick {
  // Points with no name are parted by the lines that they lie on, which are then numbered.
  std::string track;
  // Index into Survey::placed.sections.
  std::size_t section = 0;
  // In the pixels of that section's SurveyedImage.
  PixelPoint pixel;
};

// Tracks with their runs of regions, and a sentence for each input that gave none.
struct TrackFits {
  std::vector<Track> tracks;
  std::vector<std::string> failures;
};

// Reads no file. Named tracks keep the order of their first points, and points off their image or
// on sections that are not placed are passed over.
[[nodiscard]] TrackFits fit_tracks(const Survey& survey, std::span<const TrackClick> clicks);

// From a table of points, with their tracks' names in a column if it has one. Warns of lost rows.
[[nodiscard]] std::vector<TrackClick> read_clicks(const std::filesystem::path& path,
                                                  const Survey& survey, Run& run);

// The tracks of dye in a channel, numbered. Throws std::runtime_error if no image can be read.
[[nodiscard]] TrackFits find_tracks(const Survey& survey, const std::string& channel, Run& run);

}  // namespace jetmatch
