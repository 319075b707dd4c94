#pragma once

#include <vector>

#include "jetmatch/cohort/groups.h"
#include "jetmatch/measure/outlines.h"

namespace jetmatch {

// A coronal cut of the atlas, seen from behind so that the animal's left is on the left.
struct AtlasPlate {
  double ap_um = 0;
  // In microns from the corner of the box around the brain. A zone's region is 1 more than the
  // index of one that was compared; the index after their last is all other tissue.
  Outlines outlines;
  // The place farthest inside each zone.
  std::map<Zone, PixelPoint> middles;
};

// Those of the options, or else some that span the sections and show the regions that differ.
[[nodiscard]] std::vector<AtlasPlate> plates_of(const GroupsResult& result, Run& run);

}  // namespace jetmatch
