#pragma once

#include <span>
#include <string>

#include "jetmatch/measure/outlines.h"

namespace jetmatch {

// Annotations for QuPath: one for each side of each region in each section, classed as
// "Left: CP" and coloured as the atlas colours it.
[[nodiscard]] std::string to_geojson(std::span<const Outlines> sections, const Ontology& ontology);

}  // namespace jetmatch
