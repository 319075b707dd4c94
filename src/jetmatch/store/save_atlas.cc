#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/atlas/cut.h"
#include "jetmatch/io/atlas/brainglobe.h"
#include "jetmatch/io/atlas/structure_list.h"
#include "jetmatch/io/atlas/tiff_stack.h"
#include "jetmatch/io/output_set.h"
#include "jetmatch/store/import_atlas.h"

namespace jetmatch {
namespace {

// Writes volumes on the labels' grid, with the columns in BrainGlobe's order.
class StackWriter {
 public:
  StackWriter(const ImportedAtlas& atlas, OutputSet& output, Run& run)
      : atlas_(atlas),
        grid_(atlas.labels.grid),
        flipped_(atlas.known == nullptr || !atlas.known->columns_start_left),
        output_(output),
        run_(run) {}

  void labels() {
    write(kAnnotationFile, CV_32S, [&](int ap, cv::Range rows) {
      cv::Mat1i ids(rows.size(), grid_.shape[2]);
      for (int y = 0; y < ids.rows; ++y) {
        int first = 0;
        for (const LabelRun& run : atlas_.labels.row(ap, rows.start + y)) {
          std::fill(ids[y] + first, ids[y] + run.end, atlas_.ontology[run.region].id);
          first = run.end;
        }
      }
      return ids;
    });
  }

  void picture(const Reference& reference) {
    // Values that 16 bits hold in enough shades stay as they are; others are stretched to fit.
    constexpr float kWhite = 65535;
    constexpr float kFewestShades = 100;
    const auto [least, most] = std::ranges::minmax(reference.volume.voxels);
    const double black = std::min(least, 0.0F);
    const bool fits = least >= 0 && most >= kFewestShades && most <= kWhite;
    const double gain = fits || most == black ? 1 : kWhite / (most - black);
    write(reference.name + ".tiff", CV_16U, [&](int ap, cv::Range rows) {
      const Plane plane{grid_.to_micron({1.0 * ap, rows.start - 0.5, -0.5}),
                        {0, 0, grid_.voxel_um.ml},
                        {0, grid_.voxel_um.dv, 0}};
      cv::Mat values;
      cut(reference.volume, plane, {grid_.shape[2], rows.size()})
          .convertTo(values, CV_16U, gain, -gain * black);
      return values;
    });
  }

  void hemispheres(double midline_um) {
    write(kHemispheresFile, CV_8U, [&](int, cv::Range rows) {
      cv::Mat1b sides(rows.size(), grid_.shape[2], kRightHemisphere);
      sides.colRange(0, cvRound(midline_um / grid_.voxel_um.ml)) = kLeftHemisphere;
      return sides;
    });
  }

 private:
  void write(const std::string& name, int depth,
             const std::function<cv::Mat(int, cv::Range)>& band) {
    const auto [pages, rows, columns] = grid_.shape;
    const TiffLayout layout{{columns, rows}, pages, depth, depth != CV_16U};
    write_tiff_stack(output_.stage(name), layout, [&](int ap, cv::Range range) {
      run_.progress("Writing " + name, ap + 1, layout.pages);
      cv::Mat values = band(ap, range);
      if (flipped_) cv::flip(values, values, 1);
      return values;
    });
  }

  const ImportedAtlas& atlas_;
  const VoxelGrid& grid_;
  bool flipped_;
  OutputSet& output_;
  Run& run_;
};

}  // namespace

void save_atlas(const ImportedAtlas& atlas, const std::filesystem::path& folder, Run& run) {
  OutputSet output(folder, "atlas import");
  for (const auto& source : atlas.sources) output.protect(source);
  const VoxelGrid& grid = atlas.labels.grid;
  BrainGlobeMetadata metadata{.name = atlas.name, .shape = grid.shape};
  metadata.resolution_um = {grid.voxel_um.ap, grid.voxel_um.dv, grid.voxel_um.ml};
  if (atlas.known != nullptr) {
    metadata.species = atlas.known->species;
    metadata.citation = atlas.known->citation;
    metadata.atlas_link = atlas.known->link;
  }

  StackWriter writer(atlas, output, run);
  writer.labels();
  for (const Reference& reference : atlas.templates) {
    writer.picture(reference);
    if (reference.name != kMainReference) metadata.additional_references.push_back(reference.name);
  }
  const double midline =
      atlas.known != nullptr ? atlas.known->midline_um : mean_ml_um(atlas.labels);
  metadata.symmetric = std::abs(midline / grid.voxel_um.ml - grid.shape[2] / 2.0) <= 0.5;
  if (!metadata.symmetric) writer.hemispheres(midline);

  // An earlier atlas's would be taken for this one's.
  output.retire_results_of("atlas import");
  for (const std::string& name : {std::string(kMainReference) + ".tiff", {kHemispheresFile}}) {
    if (!output.earlier().contains(name)) output.disown(name);
  }
  output.write(kStructuresFile, to_structures_json(atlas.ontology));
  output.write(kMetadataFile, to_metadata_json(metadata));
  output.commit(run.warner());
}

}  // namespace jetmatch
