#include "jetmatch/commands/place/place.h"

#include <functional>
#include <memory>
#include "jetmatch/ingest/read_brain.h"
#include "jetmatch/series/members.h"
#include "jetmatch/series/place_brain.h"
#include "jetmatch/store/open_album.h"
#include "jetmatch/store/open_atlas.h"

#include "jetmatch/io/landmarks.h"

#include "jetmatch/io/spool.h"

namespace jetmatch {

Brain place(const PlaceOptions& options, Run& run) {
  const auto atlas = std::make_shared<const OpenedAtlas>(open_atlas(options.atlas, run));
  const AtlasViews views(atlas->atlas, options.plane, open_close_references(*atlas, run));
  check_options(options, views);
  check_landmarks(options.landmarks, atlas->atlas);
  Spool spool(Spool::WithoutDisk::kUseMemory);
  Specimens specimens(options.partial, [&](const cv::Mat1b& pixels) {
    return [&spool, entry = spool.add(pixels)]() -> cv::Mat1b { return spool.read(entry); };
  });
  Brain brain = read_brain(options, run, std::bind_front(&Specimens::add, &specimens));
  brain.atlas = atlas;
  const Album album =
      specimens.any_tissue() ? open_album(*atlas, views, options.partial, run) : Album();
  place(brain, specimens, {views, album, run});
  return brain;
}

void refit(Brain& brain, std::size_t section, Run& run) {
  const AtlasViews views(brain.atlas->atlas, brain.options.plane,
                         open_close_references(*brain.atlas, run));
  refit(brain, section, {views, open_album(*brain.atlas, views, brain.options.partial, run), run});
}

}  // namespace jetmatch
