#include <memory>
#include <stdexcept>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/tracks/tracks.h"
#include "jetmatch/io/results_record.h"

namespace jetmatch {

std::vector<Flag> flags_of(TracksOptions& options) {
  RegionsOptions& survey = options.survey;
  return {
      {"INPUT", "", "The folder that `place` wrote, or a QuickNII, VisuAlign or DeepSlice series",
       &survey.input, true},
      {"--channel", "N|NAME", "Find the tracks of a fluorescent dye in this channel",
       &options.channel},
      {"--points", "FILE", "Or fit clicked points: file,x,y and perhaps track", &options.points},
      {"--depth", "UM|TRACK=UM",
       "How far the probe went in, to scale for shrinkage; may be repeated", &options.depths},
      {"--sites", "PROBE|FILE",
       "Locate recording sites: neuropixels-1, neuropixels-2, or a table with from_tip_um",
       &options.sites},
      {"--pixel-size", "UM", "Of the images, for points that are given in µm",
       &survey.pixel_size_um},
      {"--atlas", "NAME|DIR", "Default: the one that `place` used, or allen-mouse", &survey.atlas},
      {"--images", "DIR", "The images, if they have moved or are larger than those placed",
       &survey.images}};
}

std::vector<Command> tracks_commands() {
  const auto options = std::make_shared<TracksOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  std::vector<Flag> flags = flags_of(*options);
  flags.push_back(
      {"--out", "DIR", "Where results go (default: INPUT, if that is a folder)", out.get()});
  return {{"tracks", "Follow probes and fibres through placed sections", flags,
           [options, out](Run& run) -> Outcome {
             const std::filesystem::path folder = out->empty() ? options->survey.input : *out;
             if (out->empty() && std::filesystem::is_regular_file(folder))
               throw std::invalid_argument("a series file needs --out, the folder for the results");
             const TracksResult result = tracks(*options, run);
             save(result, folder, run);
             return {summary_of(result) + "\nTracks: " + (folder / kTracksFileName).string(),
                     result.failed_inputs};
           }}};
}

}  // namespace jetmatch
