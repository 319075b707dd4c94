#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/study/image_source.h"
#include "jetmatch/study/placement.h"

namespace jetmatch {

struct PlaceOptions {
  std::vector<ImageSource> inputs;
  // A known atlas's name or a BrainGlobe folder.
  std::string atlas = "allen-mouse";
  // Share nothing between sections.
  bool independent = false;
  // Share the cutting angle but assume no order.
  bool unordered = false;
  // Microns per unit of section number; estimated if absent.
  std::optional<double> spacing_um;
  // "A:B" in microns along the cutting axis; empty for the whole atlas.
  std::string depth_range;
  std::string number_pattern;
  CuttingPlane plane = CuttingPlane::kCoronal;
  // The side that half sections are from.
  std::optional<Hemisphere> hemisphere;
  // The pictures show the other face of each section.
  bool mirror = false;
  // The hemisphere that was notched or pierced before cutting.
  std::optional<Hemisphere> marked_side;
  // The pictures are crops or fragments with no outline.
  bool partial = false;
  // A name or number; empty to choose by name or content.
  std::string channel;
  std::optional<double> pixel_size_um;
  // "rows", "columns" or "snake".
  std::string slide_order = "rows";
  std::filesystem::path corrections;
  // A folder of earlier results, with a person's edits and what they accepted. It need not exist.
  std::filesystem::path accepted_in;
  // A table of pixels and the atlas points that they show.
  std::filesystem::path landmarks;
  // A GeoJSON file or mask that is named after its image, or a folder of them.
  std::filesystem::path damage;
};

}  // namespace jetmatch
