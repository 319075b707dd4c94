#pragma once

#include <map>
#include <vector>

#include "jetmatch/measure/section_map.h"

namespace jetmatch {

// The last point is joined to the first.
using Ring = std::vector<PixelPoint>;
// An outline, then its holes.
using Polygon = std::vector<Ring>;
using Outlines = std::map<Zone, std::vector<Polygon>>;

// The pieces of each zone, in the image's pixels: smooth, with few points, and within about a voxel
// of the overview's borders. Neighbours share their points, so they leave no gap and do not
// overlap. No two rings of one zone touch or cross, as QuPath's geometry library requires, even
// when they are rounded to a hundredth of the overview's pixel.
[[nodiscard]] Outlines trace_outlines(const Overview& overview);

struct NestedOutlines {
  // As from trace_outlines.
  Outlines own;
  // Each side of each region together with its descendants, along the same borders.
  Outlines whole;
  // Around all of them.
  std::vector<Polygon> section;
};

[[nodiscard]] NestedOutlines trace_nested_outlines(const Overview& overview,
                                                   const Ontology& ontology);

}  // namespace jetmatch
