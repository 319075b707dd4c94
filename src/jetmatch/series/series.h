#pragma once

#include <optional>
#include <string>
#include <vector>

#include "jetmatch/series/member.h"

namespace jetmatch {

enum class Sharing { kNothing, kAngle, kAngleAndOrder };

struct SeriesOptions {
  Sharing sharing = Sharing::kAngleAndOrder;
  // Microns per unit of section number, if it is known.
  std::optional<double> spacing_um;
  std::optional<Hemisphere> marked_side;
  // Other sections of the same brain have shown that the atlas is the right one.
  bool atlas_suits = false;
};

struct PlacedSeries {
  // One for each member.
  std::vector<Placement> placements;
  SeriesFit fit;
  std::vector<std::string> warnings;
};

// Places sections of one brain. The result does not depend on the number of threads.
[[nodiscard]] PlacedSeries place_series(const Placer& placer, std::vector<Member> members,
                                        const SeriesOptions& options = {});

}  // namespace jetmatch
