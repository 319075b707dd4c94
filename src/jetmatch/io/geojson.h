#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "jetmatch/measure/outlines.h"

namespace jetmatch {

// Annotations for QuPath: one for each side of each region in each section, classed as
// "Left: CP" and coloured as the atlas colours it.
[[nodiscard]] std::string to_geojson(std::span<const Outlines> sections, const Ontology& ontology);

// Each polygon with its holes, from a collection, a list, a feature or a geometry. Throws
// std::runtime_error, naming the file, for anything else, and for points and lines.
[[nodiscard]] std::vector<Contours> read_geojson_polygons(const std::filesystem::path& path);

}  // namespace jetmatch
