#pragma once

#include <functional>
#include <optional>

#include "jetmatch/image/judge.h"
#include "jetmatch/series/place_brain.h"

namespace jetmatch {

// One way to take all the pictures of a run.
struct Reading {
  CuttingPlane plane = CuttingPlane::kCoronal;
  bool partial = false;
};

// The atlas as a reading needs it. It is opened when it is first asked for.
using PlacerFor = std::function<Placer(const Reading&)>;

// Judges pictures by the album's untilted pages, which is quick. It is empty for crops.
[[nodiscard]] Judge judge_for(const Reading& reading, const PlacerFor& placer_for);

// Another plane, or crops in place of whole sections, if a few of the pictures fit clearly better
// so. Nothing else is tried when they fit well as the options have them.
[[nodiscard]] std::optional<Reading> better_reading(const Brain& brain, const Specimens& specimens,
                                                    const PlacerFor& placer_for, Run& run);

}  // namespace jetmatch
