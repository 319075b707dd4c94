#include "jetmatch/results/kept_fits.h"

#include <fmt/core.h>

#include <algorithm>

#include "jetmatch/ingest/edited.h"
#include "jetmatch/io/edits_file.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

bool is_as_it_was(const Section& now, const Section& then) {
  return now.box == then.box && show_same_picture(now, then) && say_the_same(now, then);
}

std::map<std::size_t, Placement> accepted_placements(const Brain& brain) {
  const auto is_accepted = [](const Section& section) {
    return section.correction.accept == true && !section.by_hand;
  };
  const PlaceOptions& options = brain.options;
  const std::filesystem::path path = options.accepted_in / kPlacementFileName;
  if (options.accepted_in.empty() || std::ranges::none_of(brain.sections, is_accepted)) return {};
  const FolderLock lock(options.accepted_in);
  if (!std::filesystem::exists(path)) return {};
  const PlacementFile seen = read_placement_file(path);
  const PlaceOptions& then = seen.options;
  if (seen.atlas_hash != brain.atlas->hash || then.plane != options.plane ||
      then.mirror != options.mirror || then.hemisphere != options.hemisphere ||
      then.marked_side != options.marked_side) {
    return {};
  }
  std::map<std::size_t, Placement> placements;
  for (std::size_t i = 0; i < brain.sections.size(); ++i) {
    const Section& section = brain.sections[i];
    for (std::size_t k = 0; k < seen.sections.size() && is_accepted(section); ++k) {
      if (seen.placements[k].placed() && section.source.name == seen.sections[k].source.name &&
          section.channel == seen.sections[k].channel && is_as_it_was(section, seen.sections[k])) {
        placements[i] = seen.placements[k];
      }
    }
  }
  return placements;
}

}  // namespace

std::map<std::size_t, Placement> kept_fits(const Brain& brain, std::span<const Edit> edits,
                                           Run& run) {
  std::map<std::size_t, Placement> fits = accepted_placements(brain);
  std::vector<std::string> unused;
  std::vector<std::string> refitted;
  for (const Edit& edit : edits) {
    bool is_placed = false;
    for (std::size_t i = 0; i < brain.sections.size(); ++i) {
      const Section& section = brain.sections[i];
      if (!show_same_picture(section, edit.sections[0])) continue;
      is_placed = true;
      if (section.edited_at != edit.time() || !section.by_hand ||
          section.correction.exclude == true)
        continue;
      const Section* then = edit.section_with(section.box);
      if (edit.fits.empty() || !say_the_same(section, *then)) {
        refitted.push_back(section.title());
      } else if (const Placement& fit = edit.fits[then->part - 1]; fit.placed()) {
        fits[i] = fit;
      }
    }
    if (!is_placed && edit.says_anything()) unused.push_back(edit.sections[0].source.name);
  }
  if (!unused.empty()) {
    run.warn(
        fmt::format("{} has edits of pictures that have changed, or are not among the inputs: {}.",
                    kEditsFileName, some_of(unused)));
  }
  if (!refitted.empty()) {
    run.warn(fmt::format(
        "these sections were edited by hand, but are fitted anew because the atlas, the plane or "
        "their corrections have changed: {}. Look at them again.",
        some_of(refitted)));
  }
  return fits;
}

}  // namespace jetmatch
