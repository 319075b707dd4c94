#pragma once

#include <map>
#include <optional>
#include <span>

#include "jetmatch/geometry/plane.h"
#include "jetmatch/measure/track.h"

namespace jetmatch {

// Dye this near to a line is its own: more than a placement's usual error, and well short of the
// 250 µm to the next shank.
inline constexpr double kDyeReachUm = 150;

// Of the sections that were searched for dye, by TrackPoint::section.
using SectionPlanes = std::map<std::size_t, Plane>;

// Whether a section in `plane` passes near enough to `p` to show dye there.
[[nodiscard]] bool is_shown(MicronPoint p, const Plane& plane);

// A track, and the median brightness of its dye over all of it that the sections show.
struct DyedTrack : Track {
  double brightness = 0;
};

// Fits `start` to the ridges and walks it from the brain's surface to the end of the dye. Nothing
// if there is too little dye on the way.
[[nodiscard]] std::optional<DyedTrack> follow_dye(const TrackLine& start,
                                                  std::span<const TrackPoint> ridges,
                                                  const SectionPlanes& planes, const Atlas& atlas);

}  // namespace jetmatch
