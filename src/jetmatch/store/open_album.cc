#include "jetmatch/store/open_album.h"

#include "jetmatch/store/cache.h"

namespace jetmatch {

Album open_album(const OpenedAtlas& opened, const AtlasViews& views, bool partial, Run& run) {
  return cached(
      {partial ? "windows" : "album", opened.hash + album_recipe(views.cutting())},
      [&] { return (partial ? build_window_album : build_album)(views, run); },
      [](Archive& archive, Album& album) {
        archive(album.chapters, album.pages, album.basis, album.coordinates);
      },
      run);
}

}  // namespace jetmatch
