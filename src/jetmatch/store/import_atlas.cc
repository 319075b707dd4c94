#include "jetmatch/store/import_atlas.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <sstream>

#include "jetmatch/atlas/averager.h"
#include "jetmatch/io/atlas/brainglobe.h"
#include "jetmatch/io/atlas/structure_list.h"
#include "jetmatch/io/atlas/volume_file.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;
using Sides = std::array<double, 3>;

// Labels come in patches. Where nearly every voxel differs from the next, they are a picture.
constexpr double kShortestMeanRun = 1.3;
constexpr std::size_t kFewestShadesInPicture = 50;

// A volume whose axes are settled.
struct Source {
  VolumeFile file;
  Orientation orientation;
  std::optional<Sides> voxel_um;  // Along AP, DV and ML.

  [[nodiscard]] std::array<int, 3> shape() const { return orientation.ordered(file.shape); }
};

Orientation from_listed(const VolumeFile& file, std::string_view code) {
  const Orientation listed = Orientation::from_code(code);
  return file.format == VolumeFormat::kTiff ? listed : listed.reversed();
}

// The side of a voxel, if the volume has the size of `known` at one of its resolutions.
std::optional<double> voxel_as(const KnownAtlas& known, const Source& source) {
  const double side = known.extent_um().ap / source.shape()[0];
  const Sides stated = source.voxel_um.value_or(Sides{side, side, side});
  const bool usual = std::ranges::any_of(known.resolutions_um, [&](double finest) {
    return std::abs(std::remainder(side, finest)) < 1e-6;
  });
  bool fits = known.spans(corner_grid(source.shape(), stated));
  for (int axis = 0; axis < 3; ++axis) {
    fits &= std::abs(side * source.shape()[axis] - known.extent_um()[axis]) < 1e-6 &&
            std::abs(stated[axis] / side - 1) < kVoxelRounding;
  }
  return usual && fits ? std::optional(side) : std::nullopt;
}

Source oriented(const VolumeFile& file, const Orientation& orientation) {
  Source source{file, orientation};
  if (file.voxel_um) source.voxel_um = orientation.ordered(*file.voxel_um);
  return source;
}

Source open_source(const fs::path& path, const std::string& code) {
  const VolumeFile file = open_volume(path);
  // Allen's files state axes that they do not have, so their sizes speak first. A code for them
  // that follows BrainGlobe's habit means the array as it is.
  for (const KnownAtlas& known : known_atlases()) {
    for (const std::string& layout : known.layouts) {
      const bool header_rules = file.format == VolumeFormat::kNifti && file.orientation;
      const bool habit = known.columns_start_left && code == "asr" && layout == "asl";
      if (code.empty() ? header_rules : !habit) continue;
      if (Source source = oriented(file, from_listed(file, layout)); voxel_as(known, source)) {
        return source;
      }
    }
  }
  if (!code.empty()) return oriented(file, from_listed(file, code));
  if (file.orientation) return oriented(file, *file.orientation);
  throw std::runtime_error(fmt::format(
      "{} does not say how its axes lie. Give --orientation, such as asr for coronal pages from "
      "front to back with the animal's right on the left.",
      path.string()));
}

Sides parse_voxel_size(std::string text, const Source& labels) {
  const std::string typed = text;
  std::ranges::replace(text, ',', ' ');
  std::istringstream words(text);
  std::vector<double> sides(std::istream_iterator<double>(words), {});
  if (sides.size() == 1) sides.resize(3, sides[0]);
  if (!words.eof() || sides.size() != 3 || std::ranges::min(sides) < 1e-3 ||
      std::ranges::max(sides) > 1e6) {
    throw std::invalid_argument(fmt::format(
        "--voxel-size is \"{}\"; give microns, as one number or three, such as 25 or 20,10,10.",
        typed));
  }
  if (labels.file.format != VolumeFormat::kTiff) std::ranges::reverse(sides);
  return labels.orientation.ordered(Sides{sides[0], sides[1], sides[2]});
}

// The voxel size at which `source` fills the same box as `other`.
Sides voxel_to_match(const Source& source, const Source& other) {
  Sides sides = *other.voxel_um;
  for (int axis = 0; axis < 3; ++axis)
    sides[axis] *= 1.0 * other.shape()[axis] / source.shape()[axis];
  return sides;
}

Sides voxel_of_labels(const Source& labels, const std::vector<Source>& templates) {
  if (labels.voxel_um) return *labels.voxel_um;
  for (const Source& source : templates) {
    if (source.voxel_um) return voxel_to_match(labels, source);
  }
  for (const KnownAtlas& known : known_atlases()) {
    const auto side = voxel_as(known, labels);
    // Proportions alone must be as particular as Allen's to name an atlas.
    if (side && !known.layouts.empty()) return {*side, *side, *side};
  }
  throw std::runtime_error(fmt::format("{} does not state its voxel size. Give --voxel-size in µm.",
                                       labels.file.path.string()));
}

MicronPoint extent_of(const VoxelGrid& grid) {
  return {grid.shape[0] * grid.voxel_um.ap, grid.shape[1] * grid.voxel_um.dv,
          grid.shape[2] * grid.voxel_um.ml};
}

// Where a template lies among the labels: by both headers if they agree roughly, else box on box.
VoxelGrid place_template(const Source& source, const Source& labels, const KnownAtlas* known,
                         bool trust_headers) {
  const VoxelGrid box = corner_grid(labels.shape(), *labels.voxel_um);
  VoxelGrid grid =
      corner_grid(source.shape(), source.voxel_um.value_or(voxel_to_match(source, labels)));
  if (known != nullptr && known->first_centre_um && known->spans(grid))
    return known->grid_for(grid);

  const MicronPoint excess = extent_of(grid) - extent_of(box);
  if (trust_headers && source.file.world_centre && labels.file.world_centre) {
    const MicronPoint shift = *source.file.world_centre - *labels.file.world_centre;
    if (std::max(4 * length(shift), length(excess)) < length(extent_of(box))) {
      grid.first_um = grid.first_um + shift - 0.5 * excess;
      return grid;
    }
  }
  // With no stated size, a template must be the labels' array scaled alike on every axis.
  const double scale = grid.voxel_um.ap / box.voxel_um.ap;
  for (int axis = 0; axis < 3; ++axis) {
    const double voxel = source.voxel_um ? grid.voxel_um[axis] : scale * box.voxel_um[axis];
    const double misfit = std::abs(voxel * grid.shape[axis] - extent_of(box)[axis]);
    if (misfit <= std::max(voxel, box.voxel_um[axis])) continue;
    throw std::runtime_error(fmt::format(
        "{} ({} voxels along AP, DV and ML) does not cover the same space as {} ({}). Check their "
        "voxel sizes and --orientation.",
        source.file.path.string(), fmt::join(grid.shape, " x "), labels.file.path.string(),
        fmt::join(box.shape, " x ")));
  }
  return grid;
}

void refuse_picture(const ImportedAtlas& atlas, std::size_t unlisted, const fs::path& path) {
  double voxels = 0;
  double runs = 0;
  int first = 0;
  for (const LabelRun& run : atlas.labels.runs) {
    if (run.region != kOutside) {
      voxels += run.end - first;
      runs += 1;
    }
    first = run.end % atlas.labels.grid.shape[2];
  }
  if (unlisted < kFewestShadesInPicture || voxels >= kShortestMeanRun * runs) return;
  throw std::runtime_error(fmt::format(
      "{} looks like a picture, not labels: nearly every voxel differs from its neighbour. Give it "
      "as --template, and the volume of region ids as --labels.",
      path.string()));
}

std::string stem_of(const fs::path& path) {
  return (path.extension() == ".gz" ? path.stem() : path).stem();
}

}  // namespace

ImportedAtlas import_atlas(const ImportOptions& options, Run& run) {
  Source labels = open_source(options.labels, options.orientation);
  std::vector<Source> templates;
  for (const fs::path& path : options.templates) {
    templates.push_back(open_source(path, options.orientation));
  }
  if (!options.voxel_size.empty()) {
    labels.voxel_um = parse_voxel_size(options.voxel_size, labels);
    for (Source& source : templates) source.voxel_um.reset();
  }
  labels.voxel_um = voxel_of_labels(labels, templates);
  VoxelGrid grid = corner_grid(labels.shape(), *labels.voxel_um);

  ImportedAtlas atlas{options.name.empty() ? stem_of(options.labels) : options.name};
  for (const KnownAtlas& known : known_atlases()) {
    const bool named = find_known_atlas(atlas.name) == &known && known.spans(grid);
    if (!named && !(options.name.empty() && voxel_as(known, labels))) continue;
    atlas = {known.metadata_name, &known};
    grid = known.grid_for(grid);
  }
  std::vector<VoxelGrid> places;
  for (const Source& source : templates) {
    places.push_back(place_template(source, labels, atlas.known,
                                    options.orientation.empty() && options.voxel_size.empty()));
  }

  OntologyBuilder ontology =
      options.structures.empty() ? OntologyBuilder({}) : read_structures(options.structures);
  const auto reading = [&](const Source& source) -> PageProgress {
    return std::bind_front(&Run::progress, &run, "Reading " + source.file.path.filename().string());
  };
  atlas.labels = read_labels(labels.file, labels.orientation, grid, ontology, reading(labels));
  refuse_picture(atlas, ontology.unlisted(), options.labels);
  if (!options.structures.empty() && ontology.unlisted() > 0) {
    run.warn(fmt::format("{} of the ids in {} are not in {}, and are named by their number.",
                         ontology.unlisted(), options.labels.string(),
                         options.structures.string()));
  }
  atlas.ontology = ontology.finish();

  std::set<std::string> taken{stem_of(kAnnotationFile), stem_of(kHemispheresFile)};
  for (std::size_t i = 0; i < templates.size(); ++i) {
    const Source& source = templates[i];
    std::string name =
        i < options.template_names.size() ? options.template_names[i] : stem_of(source.file.path);
    if (i == 0) name = kMainReference;
    while (!taken.insert(name).second) name += fmt::format("_{}", i + 1);
    atlas.templates.push_back(
        {name, read_picture(source.file, source.orientation, places[i],
                            coarsened(places[i], grid.voxel_um), reading(source))});
  }
  atlas.sources = options.templates;
  atlas.sources.push_back(options.labels);
  if (!options.structures.empty()) atlas.sources.push_back(options.structures);
  return atlas;
}

}  // namespace jetmatch
