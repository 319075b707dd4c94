#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "jetmatch/counting/stained_image.h"
#include "jetmatch/exporting/export.h"
#include "jetmatch/exporting/findings.h"
#include "jetmatch/io/output_set.h"

namespace jetmatch {

// What the writers of one series share.
struct ExportJob {
  const ExportBrainOptions& options;
  const Survey& survey;
  const Findings& findings;
  // One for each of the survey's.
  std::span<const StainedImage> images;
  int series = 0;
  // Placed ones, in order. Never empty.
  std::vector<std::size_t> sections;
  OutputSet& output;
  ExportResult& result;
  Run& run;

  [[nodiscard]] const Atlas& atlas() const { return survey.placed.atlas->atlas; }
  [[nodiscard]] SectionMap map(std::size_t section) const {
    return survey.map(image_with(section, images).image(), section);
  }
  // Below the series's own folder, if there are several: "cells" and "cFos+PV" give
  // "cells_cFos-PV". No two calls give the same.
  [[nodiscard]] std::string new_stem(const std::string& kind, const std::string& name = "");
  // In parallel, by the place in `sections`. A section that fails gives a warning, and the first
  // is thrown if all do.
  void for_each_section(std::string_view stage, const std::function<void(std::size_t)>& work);

  std::set<std::string> stems;
};

// An SVG for each section.
void write_section_figures(ExportJob& job);

// The grid of all volumes, which depends on the atlas and --voxel-size alone.
[[nodiscard]] VoxelGrid export_grid(const Atlas& atlas, const ExportBrainOptions& options);
// Each of these writes OME-TIFFs on that grid.
void write_label_volume(ExportJob& job);
void write_channel_volumes(ExportJob& job);
void write_density_volumes(ExportJob& job);

// Cells and tracks, as napari's points in the voxels of that grid.
void write_napari_layers(ExportJob& job);
// Cells, tracks and the sections' rims, as points in BrainGlobe's microns.
void write_brainrender_points(ExportJob& job);

}  // namespace jetmatch
