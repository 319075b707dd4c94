#include <memory>
#include <stdexcept>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/regions/regions.h"
#include "jetmatch/io/results_record.h"

namespace jetmatch {

namespace {

void add_cell_flags(std::vector<Flag>& flags, CellOptions& options) {
  flags.insert(
      flags.end(),
      {{"--diameter", "UM", "Of a typical cell; once, or for each channel (default: found)",
        &options.diameters_um},
       {"--diameter-px", "PX", "The same in pixels, where their size is not known",
        &options.diameters_px},
       {"--threshold", "K", "The least score of a cell; once, or for each channel (default: found)",
        &options.thresholds},
       {"--background", "", "Dark for fluorescence, bright for bright field (default: found)",
        choice<std::optional<bool>, bool>(&options.bright_field,
                                          {{"dark", false}, {"bright", true}})}});
}

Command detect_command() {
  const auto options = std::make_shared<DetectOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  std::vector<Flag> flags = flags_of(*options);
  flags.push_back({"--out", "FILE.csv", "The table of cells", out.get(), true});
  return {"detect", "Find nuclei or cell bodies in images", flags,
          [options, out](Run& run) -> Outcome {
            const DetectResult result = detect(*options, run);
            save(result, *out, run);
            return {summary_of(result) + "\nCells: " + out->string(), result.failed_inputs};
          }};
}

}  // namespace

std::vector<Flag> flags_of(DetectOptions& options) {
  std::vector<Flag> flags{
      {"INPUT", "", "Images at full resolution, or folders of them", &options.inputs, true},
      {"--channel", "N|NAME",
       "A channel, or DAB or hematoxylin; may be repeated (default: all but counterstains)",
       &options.cells.channels},
      {"--pixel-size", "UM", "Microns in a pixel (default: what the files state)",
       &options.pixel_size_um}};
  add_cell_flags(flags, options.cells);
  return flags;
}

std::vector<Flag> flags_of(RegionsOptions& options) {
  std::vector<Flag> flags{
      {"INPUT", "", "The folder that `place` wrote, or a QuickNII, VisuAlign or DeepSlice series",
       &options.input, true},
      {"--points", "FILE",
       "A table of cells: ours (file,x,y) or another program's; may be repeated", &options.points},
      {"--detect", "CHANNEL", "Find and count the cells of this channel; may be repeated",
       &options.detect.channels},
      {"--masks", "DIR", "Count the objects in label or binary images, named after their images",
       &options.masks},
      {"--measure", "CHANNEL",
       "Intensity, area of signal and injection sites of this channel; may be repeated",
       &options.measure},
      {"--signal-threshold", "VALUE",
       "How far beyond the background signal lies; once, or for each channel (default: found)",
       &options.signal_thresholds},
      {"--regions", "FILE",
       "Total these: a list of acronyms, or a table name,acronym that merges them",
       &options.regions},
      {"--damage", "FILE|DIR",
       "More tissue to leave out: GeoJSON or masks, named after their images", &options.damage},
      {"--pixel-size", "UM", "Of the images; for positions in µm and areas of the specimen",
       &options.pixel_size_um},
      {"--atlas", "NAME|DIR", "Default: the one that `place` used, or allen-mouse", &options.atlas},
      {"--images", "DIR", "The images, if they have moved or are larger than those placed",
       &options.images}};
  add_cell_flags(flags, options.detect);
  return flags;
}

std::vector<Command> regions_commands() {
  const auto options = std::make_shared<RegionsOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  std::vector<Flag> flags = flags_of(*options);
  flags.push_back(
      {"--out", "DIR", "Where results go (default: INPUT, if that is a folder)", out.get()});
  return {detect_command(),
          {"regions", "Label the regions of placed sections, and count cells in them", flags,
           [options, out](Run& run) -> Outcome {
             if (out->empty() && std::filesystem::is_regular_file(options->input)) {
               throw std::invalid_argument("a series file needs --out, the folder for the results");
             }
             const std::filesystem::path folder = out->empty() ? options->input : *out;
             const RegionsResult result = regions(*options, run);
             save(result, folder, run);
             return {summary_of(result) + "\nTotals: " + (folder / kRegionsFileName).string() +
                         "\nReport: " + (folder / "report.html").string(),
                     result.failed_inputs};
           }}};
}

}  // namespace jetmatch
