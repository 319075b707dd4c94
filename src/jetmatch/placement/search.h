#pragma once

#include <vector>

#include "jetmatch/placement/album.h"
#include "jetmatch/placement/fit.h"
#include "jetmatch/placement/specimen.h"

namespace jetmatch {

// A rough fit for each depth of depth_grid(). Its score is -1 where nothing is allowed.
using RoughFits = std::vector<Fit>;

// A section with this lead is seldom wrong.
inline constexpr double kClearLead = 1.3;

struct AlbumMatch {
  RoughFits fits;
  // How much better the section fits one way up than any other, in units of what chance gives the
  // same picture. It is about 0.3 for what is no section of this atlas, whatever its stain.
  double lead = 0;
};

// Compares a section, at every rotation, with every page that the constraints allow.
[[nodiscard]] AlbumMatch search_album(const Album& album, const AtlasViews& views,
                                      const Specimen& specimen, const Constraints& known);

}  // namespace jetmatch
