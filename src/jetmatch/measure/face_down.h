#pragma once

#include <cstddef>
#include <set>
#include <span>

#include "jetmatch/measure/dye_walk.h"

namespace jetmatch {

// Anatomy hardly tells left from right, but a track does. These are the sections whose stretch of
// one lies in the other hemisphere instead. `tracks` have the best supported first.
[[nodiscard]] std::set<std::size_t> mirrored_sections(std::span<const Track> tracks,
                                                      std::span<const TrackPoint> ridges,
                                                      const SectionPlanes& planes,
                                                      double midline_um);

// The same place in the other hemisphere. The knife's tilt is not mirrored, so it stays in `plane`.
[[nodiscard]] MicronPoint across_midline(MicronPoint p, const Plane& plane, double midline_um);

}  // namespace jetmatch
