#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "jetmatch/measure/section_map.h"

namespace jetmatch {

// The side of the squares over which a section's signal is averaged.
inline constexpr double kDepositStepUm = 40;

// The dense signal of one section, without the fibres and the rim.
struct Deposit {
  // Beyond the section's background. Zero where there is no region.
  Image signal;
  Affine2 to_image;
  int tissue_squares = 0;
};

// `excess` is the signal beyond the background, in squares of about kDepositStepUm.
[[nodiscard]] Deposit deposit_of(const Image& excess, const Affine2& to_image,
                                 const SectionMap& map);

struct InjectedSection {
  // Maps are large, so each is made when it is needed.
  std::function<SectionMap()> map;
  Plane plane;
  Deposit deposit;
};

struct InjectionSite {
  MicronPoint centre;
  double peak = 0;
  int sections = 0;
  // In the atlas, on the section where it is largest.
  double largest_area_um2 = 0;
  // Absent if the series has but one depth.
  std::optional<double> volume_um3;
  // They add up to 1.
  std::map<Zone, double> shares;
};

// The places in one series where dense signal exceeds half of its peak, the largest first. There
// are none unless that half is over `threshold`, or if they take up much of the tissue.
[[nodiscard]] std::vector<InjectionSite> find_injections(std::vector<InjectedSection> sections,
                                                         double threshold);

}  // namespace jetmatch
