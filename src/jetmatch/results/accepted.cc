#include "jetmatch/results/accepted.h"

#include <algorithm>

#include "jetmatch/io/placement_file.h"

namespace jetmatch {
namespace {

bool is_as_it_was(const Section& now, const Section& then) {
  Correction said = then.correction;
  said.accept = now.correction.accept;
  said.nr = now.correction.nr;
  bool same = now.source.name == then.source.name && now.part == then.part && now.box == then.box &&
              now.scan.digest == then.scan.digest && now.channel == then.channel &&
              now.landmarks.size() == then.landmarks.size() &&
              now.damage.size() == then.damage.size();
  for_each_correctable(
      [&](const char*, auto field) { same &= now.correction.*field == said.*field; });
  return same;
}

}  // namespace

std::map<std::size_t, Placement> accepted_placements(const Brain& brain) {
  const auto is_accepted = [](const Section& section) { return section.correction.accept == true; };
  const PlaceOptions& options = brain.options;
  const std::filesystem::path path = options.accepted_in / kPlacementFileName;
  if (options.accepted_in.empty() || std::ranges::none_of(brain.sections, is_accepted) ||
      !std::filesystem::exists(path)) {
    return {};
  }
  const PlacementFile seen = read_placement_file(path);
  const PlaceOptions& then = seen.options;
  if (seen.atlas_hash != brain.atlas->hash || then.plane != options.plane ||
      then.mirror != options.mirror || then.hemisphere != options.hemisphere ||
      then.marked_side != options.marked_side) {
    return {};
  }
  std::map<std::size_t, Placement> placements;
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    for (std::size_t k = 0; k < seen.sections.size() && is_accepted(brain.sections[i]); ++k) {
      if (seen.placements[k].placed() && is_as_it_was(brain.sections[i], seen.sections[k]))
        placements[i] = seen.placements[k];
    }
  }
  return placements;
}

}  // namespace jetmatch
