#pragma once

#include <vector>

#include "jetmatch/placement/refine.h"
#include "jetmatch/placement/search.h"

namespace jetmatch {

// What one section says of its own place.
struct Location {
  // The survey's score at each depth of depth_grid().
  std::vector<float> profile;
  // The survey's best peaks after refinement, best first. Empty if the constraints allow nothing.
  std::vector<RefinedFit> fits;
  // As in AlbumMatch.
  double lead = 0;
};

[[nodiscard]] Location locate(const Album& album, const AtlasViews& views, const Specimen& specimen,
                              const Constraints& known);

}  // namespace jetmatch
