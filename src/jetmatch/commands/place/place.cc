#include "jetmatch/commands/place/place.h"

#include <fmt/core.h>

#include <functional>
#include <memory>
#include "jetmatch/ingest/read_brain.h"
#include "jetmatch/io/landmarks.h"
#include "jetmatch/io/spool.h"
#include "jetmatch/results/hand_edits.h"
#include "jetmatch/results/kept_fits.h"
#include "jetmatch/series/members.h"
#include "jetmatch/series/place_brain.h"
#include "jetmatch/series/readings.h"
#include "jetmatch/store/open_album.h"
#include "jetmatch/store/open_atlas.h"

namespace jetmatch {
namespace {

void doubt_plane(CuttingPlane better, Brain& brain, Run& run) {
  const std::string advice = fmt::format(
      "the pictures fit clearly better as {0} sections: give --plane {0}", name_of(better));
  run.warn(advice);
  brain.summary.push_back("Note: " + advice + ".");
  for (std::size_t i = 0; i < brain.placements.size(); ++i) {
    if (brain.sections[i].correction.accept != true) brain.placements[i].doubt(advice);
  }
}

Brain place_in(const std::shared_ptr<const OpenedAtlas>& atlas, Albums& albums,
               const PlaceOptions& options, std::span<const Edit> edits, Run& reading, Run& run) {
  Spool spool(Spool::WithoutDisk::kUseMemory);
  Specimens specimens(options.partial, [&](const cv::Mat1b& pixels) {
    return [&spool, entry = spool.add(pixels)]() -> cv::Mat1b { return spool.read(entry); };
  });
  const auto placer_for = [&](const Reading& how) {
    return Placer{albums.views(how.plane), albums.album(how.plane, how.partial), run};
  };
  const Reading given{options.plane, options.partial};
  Brain brain = read_brain(
      options, judge_for(given, placer_for), edits, reading,
      [&](const Section& section, const Image& anatomy) { specimens.add(section, anatomy); });
  brain.atlas = atlas;
  const std::optional<Reading> better = better_reading(brain, specimens, placer_for, run);
  if (better && better->partial) {
    PlaceOptions as_crops = options;
    as_crops.partial = true;
    Run again = run.without_warnings();
    brain = place_in(atlas, albums, as_crops, edits, again, run);
    brain.summary.emplace_back(
        "The pictures fit clearly better as crops, and were placed as with --partial.");
    return brain;
  }
  place(brain, specimens, placer_for(given), kept_fits(brain, edits, run));
  if (better) doubt_plane(better->plane, brain, run);
  return brain;
}

}  // namespace

Brain place(const PlaceOptions& options, Run& run) {
  const auto atlas = std::make_shared<const OpenedAtlas>(open_atlas(options.atlas, run));
  Albums albums(*atlas, options.plane, run);
  check_options(options, albums.views(options.plane));
  check_landmarks(options.landmarks, atlas->atlas);
  std::vector<Edit> edits = edits_in(options.accepted_in, atlas, run);
  for (Edit& edit : edits) edit = suited_to(std::move(edit), options, atlas->atlas);
  return place_in(atlas, albums, options, edits, run, run);
}

void refit(Brain& brain, std::size_t section, Run& run) {
  const PlaceOptions& options = brain.options;
  Albums albums(*brain.atlas, options.plane, run);
  refit(brain, section,
        {albums.views(options.plane), albums.album(options.plane, options.partial), run});
}

}  // namespace jetmatch
