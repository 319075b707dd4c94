#pragma once

#include <optional>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/study/placement.h"

namespace jetmatch {

// A placed section's plane in the terms that the table and the report both use.
struct SectionFacts {
  Cut cut;
  Tilt tilt;
  Pose pose;
  // Millimetres from bregma in the flat skull, of the point whose depth is given. Anterior, right
  // and ventral are positive.
  std::optional<double> bregma_mm;
};

[[nodiscard]] inline SectionFacts facts_of(const Plane& plane, CuttingPlane cutting,
                                           const Atlas& atlas) {
  const Cut cut = cut_of(plane, cutting, atlas.centre());
  SectionFacts facts{cut, tilt_of(cut), pose_of(plane, cutting)};
  if (const auto in_skull = atlas.from_bregma(upright_plane(cut, cutting, atlas.centre()).origin)) {
    const double deeper_mm = dot(*in_skull, view_of(cutting).deeper) / 1000;
    facts.bregma_mm = cutting == CuttingPlane::kCoronal ? -deeper_mm : deeper_mm;
  }
  return facts;
}

}  // namespace jetmatch
