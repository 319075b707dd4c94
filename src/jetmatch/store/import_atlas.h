#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/base/run.h"
#include "jetmatch/store/known_atlases.h"

namespace jetmatch {

struct ImportOptions {
  // NRRD, NIfTI or TIFF volumes. Templates may differ from the labels in resolution.
  std::filesystem::path labels;
  std::vector<std::filesystem::path> templates;
  // Left out, they are the files' names.
  std::vector<std::string> template_names;
  // Left out, regions are named by their ids.
  std::filesystem::path structures;
  // A BrainGlobe code for the axes in the order that a header lists them (for TIFF: pages, rows,
  // columns). It overrides what every file says.
  std::string orientation;
  // Of the labels, in µm: one number, or three with commas in the same order.
  std::string voxel_size;
  // Left out, it is that of the known atlas of the same size, or else the labels file's.
  std::string name;
};

// Volumes that have been turned to our axes and put in one space.
struct ImportedAtlas {
  std::string name;
  const KnownAtlas* known = nullptr;
  Ontology ontology;
  Labels labels;
  // In their own units, each on a grid that is no finer than the labels'.
  std::vector<Reference> templates;
  std::vector<std::filesystem::path> sources;
};

[[nodiscard]] ImportedAtlas import_atlas(const ImportOptions& options, Run& run);

// Writes a BrainGlobe v2 folder, with the templates resampled onto the labels.
void save_atlas(const ImportedAtlas& atlas, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
