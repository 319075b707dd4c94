#include "jetmatch/store/open_album.h"

#include "jetmatch/store/cache.h"
#include "jetmatch/store/open_atlas.h"

namespace jetmatch {

const AtlasViews& Albums::views(CuttingPlane plane) {
  const std::scoped_lock lock(mutex_);
  std::optional<AtlasViews>& views = views_.at(static_cast<std::size_t>(plane));
  if (views) return *views;
  return views.emplace(
      atlas_.atlas, plane,
      plane == main_ ? open_close_references(atlas_, run_) : std::vector<Reference>());
}

const Album& Albums::album(CuttingPlane plane, bool partial) {
  const std::scoped_lock lock(mutex_);
  std::optional<Album>& album = albums_.at(static_cast<std::size_t>(plane))[partial ? 1 : 0];
  if (album) return *album;
  return album.emplace(cached(
      {partial ? "windows" : "album", atlas_.hash + album_recipe(plane)},
      [&] { return (partial ? build_window_album : build_album)(views(plane), run_); },
      [](Archive& archive, Album& stored) {
        archive(stored.chapters, stored.pages, stored.basis, stored.coordinates);
      },
      run_));
}

}  // namespace jetmatch
