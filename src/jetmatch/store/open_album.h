#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "jetmatch/placement/album.h"
#include "jetmatch/study/brain.h"

namespace jetmatch {

// An atlas in each plane, with its albums. Each is opened when it is first asked for, from any
// thread; an album comes from the cache, where it is put on first use.
class Albums {
 public:
  // Only the views in the `main` plane have the atlas's close references.
  Albums(const OpenedAtlas& atlas, CuttingPlane main, Run& run)
      : atlas_(atlas), main_(main), run_(run) {}

  [[nodiscard]] const AtlasViews& views(CuttingPlane plane);
  // `partial` asks for the one for crops.
  [[nodiscard]] const Album& album(CuttingPlane plane, bool partial);

 private:
  const OpenedAtlas& atlas_;
  CuttingPlane main_;
  Run& run_;
  std::recursive_mutex mutex_;
  std::array<std::optional<AtlasViews>, 3> views_;
  std::array<std::array<std::optional<Album>, 2>, 3> albums_;
};

}  // namespace jetmatch
