#include <memory>
#include <stdexcept>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/regions/regions.h"

namespace jetmatch {

std::vector<Flag> flags_of(RegionsOptions& options) {
  return {
      {"INPUT", "", "The folder that `place` wrote, or a QuickNII, VisuAlign or DeepSlice series",
       &options.input, true},
      {"--points", "FILE",
       "A table of cells: ours (file,x,y) or another program's; may be repeated", &options.points},
      {"--measure", "CHANNEL", "Mean raw intensity of this channel, by name or number from 1",
       &options.measure},
      {"--damage", "FILE|DIR",
       "More tissue to leave out: GeoJSON or masks, named after their images", &options.damage},
      {"--pixel-size", "UM", "Of the images; for positions in µm and areas of the specimen",
       &options.pixel_size_um},
      {"--atlas", "NAME|DIR", "Default: the one that `place` used, or allen-mouse", &options.atlas},
      {"--images", "DIR", "The images, if they have moved or are larger than those placed",
       &options.images}};
}

std::vector<Command> regions_commands() {
  const auto options = std::make_shared<RegionsOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  std::vector<Flag> flags = flags_of(*options);
  flags.push_back(
      {"--out", "DIR", "Where results go (default: INPUT, if that is a folder)", out.get()});
  return {{"regions", "Label the regions of placed sections, and count cells in them", flags,
           [options, out](Run& run) -> Outcome {
             if (out->empty() && std::filesystem::is_regular_file(options->input)) {
               throw std::invalid_argument("a series file needs --out, the folder for the results");
             }
             const std::filesystem::path folder = out->empty() ? options->input : *out;
             const RegionsResult result = regions(*options, run);
             save(result, folder, run);
             return {summary_of(result) + "\nTotals: " + (folder / "regions.csv").string() +
                         "\nReport: " + (folder / "report.html").string(),
                     result.failed_inputs};
           }}};
}

}  // namespace jetmatch
