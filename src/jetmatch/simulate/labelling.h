#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/simulate/cells.h"
#include "jetmatch/simulate/dyes.h"
#include "jetmatch/simulate/sections.h"

namespace jetmatch {

// What an experiment has left in one brain.
struct Labelling {
  // Cells to a mm², by region. Empty for no cells.
  std::vector<double> densities;
  std::optional<SimulatedInjection> injection;
  std::vector<SimulatedTrack> tracks;
};

// A section with further channels beside its anatomy. It holds only a small picture of each, and
// any part of the full one is drawn on demand.
struct SimulatedScan {
  struct Channel {
    std::string name;
    cv::Mat1b small;
    // The antigen whose cells it shows.
    std::optional<Antigen> antigen;
  };

  SectionTruth truth;
  // Pixels along a side of one of the small pictures'.
  int enlargement = 1;
  std::uint64_t seed = 0;
  // The anatomy is first.
  std::vector<Channel> channels;
  std::vector<SimulatedCell> cells;

  [[nodiscard]] cv::Mat1b draw(std::size_t channel, const cv::Rect& area) const;
};

// As simulate_section, of which a coloured stain keeps its brightness only.
[[nodiscard]] SimulatedScan simulate_scan(const Atlas& atlas, const Volume<float>& reference,
                                          CuttingPlane cutting, const Cut& cut,
                                          const Handling& handling, bool mirrored,
                                          const Labelling& labelling, std::uint64_t seed);

}  // namespace jetmatch
