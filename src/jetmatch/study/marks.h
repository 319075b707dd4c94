#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/geometry/point.h"

namespace jetmatch {

// What a person has said of the signal in one picture. Positions are in the pixels of its file, and
// a channel goes by what the file calls it, or else by its number.

// There is one cell here, or none, whatever is detected.
struct CellMark {
  std::string channel;
  PixelPoint pixel;
  bool is_cell = true;

  friend bool operator==(const CellMark&, const CellMark&) = default;
};

// Settings that a person chose while looking at this picture. The latest hold for the whole brain.
struct CellTuning {
  std::string channel;
  // Whichever is absent is found from the images.
  std::optional<double> diameter_um;
  std::optional<double> threshold;
  // As Section::edited_at.
  std::int64_t time = 0;

  friend bool operator==(const CellTuning&, const CellTuning&) = default;
};

struct TrackMark {
  std::string track;
  PixelPoint pixel;

  friend bool operator==(const TrackMark&, const TrackMark&) = default;
};

struct Marks {
  std::vector<CellMark> cells;
  std::vector<CellTuning> tunings;
  std::vector<TrackMark> tracks;

  [[nodiscard]] bool empty() const { return cells.empty() && tunings.empty() && tracks.empty(); }
};

}  // namespace jetmatch
