#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/measure/track_line.h"

namespace jetmatch {

// A stretch of a track within one region, measured from the entry.
struct RegionRun {
  double from_um = 0;
  double to_um = 0;
  RegionIndex region = kOutside;
};

// The straight path of a probe, shank, fibre or needle. Lengths are the atlas's.
struct Track {
  std::string name;
  // Starts where the track enters the brain.
  TrackLine line;
  double length_um = 0;
  // Those that it rests on, and how many more were given but lie too far off.
  std::vector<TrackPoint> points;
  std::size_t strays = 0;
  // End to end, from the entry to the tip.
  std::vector<RegionRun> runs;
  // How far the probe went into the living brain, if that was stated.
  std::optional<double> depth_um;
  // Why a person should look. Empty if there is no reason.
  std::string note;

  [[nodiscard]] MicronPoint entry() const { return line.origin; }
  [[nodiscard]] MicronPoint tip() const { return line.at(length_um); }
  // Atlas microns to one of the probe's.
  [[nodiscard]] double scale() const { return depth_um ? length_um / *depth_um : 1; }
  void doubt(const std::string& reason) { note += (note.empty() ? "" : "; ") + reason; }
};

// The same line, from where it enters the brain. That is its upper end, or for a nearly level line
// the end that `points` come closer to. Nothing if it misses the brain.
[[nodiscard]] std::optional<TrackLine> from_entry(const TrackLine& line,
                                                  std::span<const TrackPoint> points,
                                                  const Atlas& atlas);

[[nodiscard]] std::vector<RegionRun> runs_along(const TrackLine& line, double length_um,
                                                const Labels& labels);

// The root mean square of the angle by which the direction may be off, from the points' scatter
// and the placements' own errors.
[[nodiscard]] double direction_error_deg(const Track& track);

}  // namespace jetmatch
