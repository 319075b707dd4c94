#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "jetmatch/commands/atlas/cut.h"
#include "jetmatch/commands/atlas/list.h"
#include "jetmatch/commands/catalog.h"
#include "jetmatch/store/cache.h"
#include "jetmatch/store/cache_limit.h"
#include "jetmatch/store/fetch.h"
#include "jetmatch/store/import_atlas.h"

namespace jetmatch {
namespace {

namespace fs = std::filesystem;

Command list_command() {
  return {"atlas list", "Show the atlases that can be given by name", {}, [](Run&) -> Outcome {
            const Table table = list_atlases();
            const auto text = [](const Cell& cell) { return std::get<std::string>(cell); };
            std::size_t width = 0;
            for (const auto& row : table.rows) width = std::max(width, text(row[0]).size());
            std::string lines;
            for (const auto& row : table.rows) {
              lines +=
                  fmt::format("{:{}}  {}  {}\n", text(row[0]), width, text(row[1]), text(row[2]));
              if (!text(row[3]).empty())
                lines += fmt::format("{:{}}  {}\n", "", width, text(row[3]));
            }
            return {lines};
          }};
}

Command fetch_command() {
  const auto name = std::make_shared<std::string>();
  return {"atlas fetch",
          "Download an atlas into the cache folder",
          {{"NAME", "", "As `jetmatch atlas list` shows it", name.get(), true}},
          [name](Run& run) -> Outcome {
            const KnownAtlas& known = known_atlas(*name);
            return {fmt::format("{} is in {}\n{}\nPlease cite {}", known.name,
                                fetch_atlas(known, run).string(), known.terms, known.citation)};
          }};
}

Command clear_command() {
  const auto atlases = std::make_shared<bool>(false);
  return {"atlas clear",
          "Empty the cache folder of what can be made again",
          {{"--atlases", "", "Remove the fetched atlases too", atlases.get()}},
          [atlases](Run&) -> Outcome {
            const double megabytes = static_cast<double>(clear_cache(*atlases)) / 1e6;
            return {fmt::format("Freed {:.0f} MB in {}", megabytes, cache_folder().string())};
          }};
}

std::string summary_of(const ImportedAtlas& atlas, const fs::path& folder) {
  const VoxelGrid& grid = atlas.labels.grid;
  std::vector<std::string> references;
  for (const Reference& reference : atlas.templates) references.push_back(reference.name);
  if (references.empty()) references.emplace_back("none; they will be painted from the labels");
  return fmt::format(
      "Imported {}{} into {}\n{} voxels of {:g} x {:g} x {:g} µm (AP, DV, ML); {} regions\n"
      "References: {}",
      atlas.name, atlas.known != nullptr ? " (" + atlas.known->title + ")" : "", folder.string(),
      fmt::join(grid.shape, " x "), grid.voxel_um.ap, grid.voxel_um.dv, grid.voxel_um.ml,
      atlas.ontology.size() - 1, fmt::join(references, ", "));
}

Command import_command() {
  const auto options = std::make_shared<ImportOptions>();
  const auto out = std::make_shared<fs::path>();
  return {
      "atlas import",
      "Make an atlas folder from NRRD, NIfTI or TIFF volumes",
      {{"--labels", "FILE", "The volume of region ids", &options->labels, true},
       {"--out", "DIR", "The BrainGlobe v2 folder to write", out.get(), true},
       {"--template", "FILE", "A picture of the same brain, at any resolution; may be repeated",
        &options->templates},
       {"--structures", "FILE",
        "The regions' names: Allen or BrainGlobe JSON, ITK-SNAP, or a table", &options->structures},
       {"--orientation", "CODE",
        "Where each axis starts, such as asr or lpi (default: from the file)",
        &options->orientation},
       {"--voxel-size", "UM", "Of the labels, as one number or three (default: from the file)",
        &options->voxel_size},
       {"--name", "NAME", "The atlas's name (default: a known atlas's, or the labels file's)",
        &options->name}},
      [options, out](Run& run) -> Outcome {
        const ImportedAtlas atlas = import_atlas(*options, run);
        save_atlas(atlas, *out, run);
        return {summary_of(atlas, *out)};
      }};
}

Command cut_command() {
  const auto options = std::make_shared<CutOptions>();
  const auto out = std::make_shared<fs::path>();
  Handling& handling = options->handling;
  LabellingOptions& labelling = options->labelling;
  return {
      "atlas cut",
      "Simulate sections with known planes",
      {{"ATLAS", "", "A name or folder", &options->atlas, true},
       {"--out", "DIR", "Where the images, truth.csv and truth.json go", out.get(), true},
       {"--reference", "NAME", "The volume to cut, or `labels` for a painting (default: the first)",
        &options->reference},
       {"--plane", "PLANE", "The cutting plane (default: coronal)",
        choice(&options->plane, {{"coronal", CuttingPlane::kCoronal},
                                 {"sagittal", CuttingPlane::kSagittal},
                                 {"horizontal", CuttingPlane::kHorizontal}})},
       {"--tilt-ml", "DEG", "Positive puts the right edge deeper", &options->tilt.ml_deg},
       {"--tilt-dv", "DEG", "Positive puts the top edge deeper", &options->tilt.dv_deg},
       {"--depth-range", "A:B", "First and last depth in µm (default: the brain's middle 80%)",
        &options->depth_range},
       {"--spacing", "UM", "Distance between sections", &options->spacing_um},
       {"--count", "N", "Number of sections (default: 20, or as --spacing allows)",
        &options->count},
       {"--pixel-size", "UM", "Default: a 500th of the brain's length, or 3 with --cells",
        &options->pixel_size_um},
       {"--rotation", "DEG", "The clockwise turn that will set sections upright",
        &handling.rotation_deg},
       {"--rotation-range", "DEG", "Turn each at random by up to this much more",
        &handling.rotation_range_deg},
       {"--stretch", "FRACTION", "Stretch each axis at random by up to this", &handling.stretch},
       {"--bend", "UM", "Bend each smoothly by this mean distance", &handling.bend_um},
       {"--hemisphere", "SIDE", "Keep only this side",
        choice(&handling.side, {{"left", KeptSide::kLeft}, {"right", KeptSide::kRight}})},
       {"--mirrored", "FRACTION", "The share mounted face down", &options->mirrored_fraction},
       {"--stain", "STAIN", "The look (default: fluorescent)",
        choice(&handling.stain, {{"fluorescent", Stain::kFluorescent},
                                 {"nissl", Stain::kNissl},
                                 {"dab", Stain::kDab}})},
       {"--noise", "FRACTION", "Grain and uneven staining, such as 0.1", &handling.noise},
       {"--cells", "", "Add the channels cFos and PV, with cells", &labelling.cells},
       {"--scale-cells", "REGION=FACTOR", "Change a region's density of cells; may be repeated",
        &labelling.cell_scales},
       {"--injection", "AP,DV,ML[,RADIUS]", "Add the channel GFP, with tracer at these µm",
        &labelling.injection},
       {"--track", "random|AP,DV,ML:AP,DV,ML",
        "Add a probe's track, towards its tip, to the channel DiI; may be repeated",
        &labelling.tracks},
       {"--seed", "N", "The same seed gives the same images (default: 1)", &options->seed}},
      [options, out](Run& run) -> Outcome {
        const CutResult result = cut_atlas(*options, run);
        save(result, *out, run);
        return {fmt::format("Simulated {} sections of {} in {}; their planes are in truth.csv",
                            result.truths.size(), result.atlas_name, out->string())};
      }};
}

}  // namespace

std::vector<Command> atlas_commands() {
  return {list_command(), fetch_command(), import_command(), cut_command(), clear_command()};
}

}  // namespace jetmatch
