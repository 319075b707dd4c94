#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jetmatch/measure/track.h"

namespace jetmatch {

// The track that most of the points lie on, as far as the deepest of those. Nothing if they are all
// in one place, or their line does not end in the brain.
[[nodiscard]] std::optional<Track> track_through(std::span<const TrackPoint> points,
                                                 const Atlas& atlas);

// Parts points that lie along several distinct lines. One line, however rough, stays whole.
[[nodiscard]] std::vector<std::vector<TrackPoint>> split_by_line(
    std::span<const TrackPoint> points);

}  // namespace jetmatch
