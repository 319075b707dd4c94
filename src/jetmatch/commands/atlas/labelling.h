#pragma once

#include <span>
#include <string>
#include <vector>

#include "jetmatch/io/table.h"
#include "jetmatch/simulate/labelling.h"

namespace jetmatch {

struct LabellingOptions {
  bool cells = false;
  // Each is "ACRONYM=FACTOR", for a region and all within it.
  std::vector<std::string> cell_scales;
  // "AP,DV,ML" or "AP,DV,ML,RADIUS", in µm.
  std::string injection;
  // Each is "random", or "AP,DV,ML:AP,DV,ML" in µm: a point on the way in, and the tip.
  std::vector<std::string> tracks;

  [[nodiscard]] bool any() const { return cells || !injection.empty() || !tracks.empty(); }
};

// Random tracks lie between the cuts `first` and `last`. Throws std::invalid_argument, naming the
// flag at fault.
[[nodiscard]] Labelling labelling_of(const LabellingOptions& options, const Atlas& atlas,
                                     const Plane& first, const Plane& last, std::uint64_t seed);

// The truth, in the columns that `regions` and `tracks` use. `files` name the scans.
[[nodiscard]] std::string cells_csv(std::span<const SimulatedScan> scans,
                                    std::span<const std::string> files, const Atlas& atlas);
[[nodiscard]] Table injection_table(const SimulatedInjection& injection);
[[nodiscard]] Table tracks_table(std::span<const SimulatedTrack> tracks);

}  // namespace jetmatch
