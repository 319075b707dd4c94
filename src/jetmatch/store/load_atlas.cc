#include "jetmatch/store/load_atlas.h"

#include <fmt/format.h>

#include "jetmatch/atlas/prepare.h"
#include "jetmatch/io/atlas/brainglobe.h"
#include "jetmatch/io/atlas/structure_list.h"
#include "jetmatch/io/atlas/volume_file.h"
#include "jetmatch/store/known_atlases.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

VolumeFile open_stack(const fs::path& path, const BrainGlobeMetadata& metadata) {
  VolumeFile file = open_volume(path);
  if (file.shape != metadata.shape) {
    throw std::runtime_error(fmt::format(
        "{} has {} voxels, but metadata.json says {}. Import or download the atlas again.",
        path.string(), fmt::join(file.shape, " x "), fmt::join(metadata.shape, " x ")));
  }
  return file;
}

// The upright plane that leaves as many voxels on each side as the map of hemispheres does, over
// the rows that hold both. A map of one side only puts it at the volume's edge.
double midline_from(const VolumeFile& hemispheres, const Orientation& orientation,
                    const VoxelGrid& grid) {
  double sum = 0;
  double rows = 0;
  bool any_left = false;
  for_each_page(hemispheres, orientation, [&](int, const cv::Mat1d& page) {
    for (int dv = 0; dv < page.rows; ++dv) {
      const double* row = page[dv];
      const double* right = std::find(row, row + page.cols, kRightHemisphere);
      const bool has_left = std::find(row, right, kLeftHemisphere) != right;
      any_left |= has_left;
      if (has_left && right != row + page.cols) {
        sum += static_cast<double>(right - row);
        rows += 1;
      }
    }
  });
  return grid.voxel_um.ml * (rows > 0 ? sum / rows : (any_left ? grid.shape[2] : 0));
}

}  // namespace

Atlas load_atlas(const fs::path& folder, int detail, Run& run) {
  const BrainGlobeMetadata metadata = read_metadata(folder);
  Orientation orientation = Orientation::from_code(metadata.orientation);
  VoxelGrid grid =
      corner_grid(orientation.ordered(metadata.shape), orientation.ordered(metadata.resolution_um));
  // Some folders add their resolution to the name, as in "allen_mouse_25um".
  const bool has_resolution = metadata.name.ends_with("um");
  const KnownAtlas* known = find_known_atlas(
      metadata.name.substr(0, has_resolution ? metadata.name.rfind('_') : std::string::npos));
  if (known != nullptr && !known->spans(grid)) {
    run.warn(fmt::format(
        "{} is named {} but is not that atlas's size, so it has no bregma or QuickNII target.",
        folder.string(), metadata.name));
    known = nullptr;
  }
  if (known != nullptr) {
    grid = known->grid_for(grid);
    if (known->columns_start_left && metadata.orientation == "asr") orientation = {};
  }
  const PageProgress progress = std::bind_front(&Run::progress, &run, "Reading the atlas");

  Atlas atlas{metadata.name};
  OntologyBuilder ontology = read_structures(folder / kStructuresFile);
  atlas.labels = read_labels(open_stack(folder / kAnnotationFile, metadata), orientation, grid,
                             ontology, progress);
  atlas.ontology = ontology.finish();

  const VoxelGrid working = working_grid(atlas.labels, detail);
  const std::vector<std::string> names = reference_names(folder, metadata);
  std::vector<Reference> templates;
  for (const std::string& name : names) {
    const VolumeFile file = open_stack(folder / (name + ".tiff"), metadata);
    templates.push_back({name, read_picture(file, orientation, grid, working, progress)});
  }
  prepare(atlas, working, std::move(templates));
  for (const std::string& name : names) {
    if (std::ranges::count(atlas.references, name, &Reference::name) > 0) continue;
    run.warn(fmt::format("{}.tiff shows no brain where the labels are, and is not used.",
                         (folder / name).string()));
  }

  if (known != nullptr) {
    atlas.extent_um = known->extent_um();
    atlas.midline_um = known->midline_um;
    atlas.bregma = known->bregma;
    atlas.pitch_deg = known->pitch_deg;
    atlas.quicknii = known->quicknii;
    return atlas;
  }
  const auto [pages, rows, columns] = grid.shape;
  atlas.extent_um = grid.to_micron({pages - 0.5, rows - 0.5, columns - 0.5});
  atlas.quicknii = {metadata.name + ".cutlas", {columns, pages, rows}, grid.voxel_um};
  if (metadata.symmetric) {
    atlas.midline_um = atlas.centre().ml;
  } else if (fs::exists(folder / kHemispheresFile)) {
    atlas.midline_um =
        midline_from(open_stack(folder / kHemispheresFile, metadata), orientation, grid);
  } else {
    atlas.midline_um = mean_ml_um(atlas.labels);
  }
  return atlas;
}

}  // namespace jetmatch
