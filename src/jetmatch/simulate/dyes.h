#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/geometry/plane.h"
#include "jetmatch/image/image.h"

namespace jetmatch {

struct SimulatedInjection {
  MicronPoint centre;
  // Where the tracer is half as bright as at the centre.
  double radius_um = 0;
};

struct SimulatedTrack {
  MicronPoint entry;
  MicronPoint tip;
  // Decides where along it the dye is bright or wide, alike for all sections.
  std::uint64_t seed = 0;
};

// One section's tissue, as dyes meet it.
struct Slab {
  // What each pixel shows, row by row.
  std::vector<MicronPoint> points;
  Mask tissue;
  MicronPoint normal;
  double pixel_um = 0;
};

// The track that ends at `tip` and passes through `above`. The tip must be in the brain.
[[nodiscard]] SimulatedTrack track_through(const Atlas& atlas, MicronPoint above, MicronPoint tip,
                                           std::uint64_t seed);

// One that comes from above, lies between two cuts and keeps clear of `others`. Throws
// std::invalid_argument if there is no room.
[[nodiscard]] SimulatedTrack random_track(const Atlas& atlas, const Plane& first, const Plane& last,
                                          std::span<const SimulatedTrack> others,
                                          std::uint64_t seed);

// Both give grey levels.
[[nodiscard]] Image tracer_on(const Slab& slab, const SimulatedInjection& injection,
                              std::uint64_t seed);
// As DiI looks: patchy, spreading, washed out of some sections, and beside specks, lint and a
// bright rim that are no part of any track.
[[nodiscard]] Image dye_on(const Slab& slab, std::span<const SimulatedTrack> tracks,
                           std::uint64_t seed);

}  // namespace jetmatch
