#pragma once

#include <vector>

#include "jetmatch/placement/fit.h"
#include "jetmatch/placement/specimen.h"

namespace jetmatch {

// A notch or a hole where the atlas and the section's other hemisphere both have tissue.
struct Gap {
  MicronPoint centre;
  // In square units.
  double area = 0;
};

// `pieces` moves the specimen's loose pieces back, and `fit` then places it. Not for sagittal cuts.
[[nodiscard]] std::vector<Gap> one_sided_gaps(const Specimen& specimen, const Mapping& pieces,
                                              const Fit& fit, const AtlasViews& views);

}  // namespace jetmatch
