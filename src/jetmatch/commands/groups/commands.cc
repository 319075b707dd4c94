#include <memory>

#include "jetmatch/commands/catalog.h"
#include "jetmatch/commands/groups/groups.h"

namespace jetmatch {

std::vector<Flag> flags_of(GroupsOptions& options) {
  std::vector<std::pair<std::string, Quantity>> quantities{{"density", Quantity::kDensity}};
  for (const Quantity each :
       {Quantity::kMeanIntensity, Quantity::kCorrectedMean, Quantity::kAreaFraction})
    quantities.emplace_back(name_of(each), each);
  return {{"DESIGN", "", "A table brain,group,results; the last is a folder that `regions` filled",
           &options.design, true},
          {"--regions", "FILE", "A list of acronyms, or a table name,acronym that merges them",
           &options.regions},
          {"--level", "N|finest",
           "Or the regions so many steps below the top (default: Beryl for Allen, else the finest)",
           &options.level},
          {"--sides", "pooled|apart|COLUMN",
           "COLUMN is the design's, and gives each animal's ipsilateral side", &options.sides},
          {"--quantity", "", "What is compared (default: density, or else mean_intensity)",
           choice<std::optional<Quantity>, Quantity>(&options.quantity, quantities)},
          {"--test", "", "How p is found (default: welch)",
           choice(&options.permutation, {{"welch", false}, {"permutation", true}})},
          {"--doubtful", "", "Count the sections marked `check` too", &options.doubtful},
          {"--min-area", "MM2",
           "A region of which an animal shows less is missing (default: by region)",
           &options.min_area_mm2},
          {"--plate", "UM",
           "The AP depth of a plate in the heat maps; may be repeated (default: found)",
           &options.plates_um},
          {"--atlas", "NAME|DIR", "The brains' atlas, if it has moved", &options.atlas}};
}

std::vector<Command> groups_commands() {
  const auto options = std::make_shared<GroupsOptions>();
  const auto out = std::make_shared<std::filesystem::path>();
  std::vector<Flag> flags = flags_of(*options);
  flags.push_back({"--out", "DIR", "Where tables and figures go", out.get(), true});
  return {{"groups", "Compare groups of animals, region by region", flags,
           [options, out](Run& run) -> Outcome {
             const GroupsResult result = groups(*options, run);
             save(result, *out, run);
             return {summary_of(result) + "\nPage: " + (*out / kGroupsPageName).string(),
                     result.failures.size()};
           }}};
}

}  // namespace jetmatch
