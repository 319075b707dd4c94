#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "jetmatch/measure/outlines.h"

namespace jetmatch {

// Annotations for QuPath, nested as ABBA nests them. Each section is one named "Root", which holds
// each side of each region within its parent, classed as "Left: CP" and coloured as the atlas
// colours it. `divided` is from divided_regions: the own part of such a region is a child of it.
[[nodiscard]] std::string to_geojson(std::span<const NestedOutlines> sections,
                                     const Ontology& ontology, const std::vector<bool>& divided);

// Each polygon with its holes, from a collection, a list, a feature or a geometry. Throws
// std::runtime_error, naming the file, for anything else, and for points and lines.
[[nodiscard]] std::vector<Contours> read_geojson_polygons(const std::filesystem::path& path);

}  // namespace jetmatch
