#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "jetmatch/atlas/chosen_regions.h"
#include "jetmatch/measure/intensity.h"

namespace jetmatch {

// What one zone of one section holds, without its descendants.
struct ZoneTally {
  double area_um2 = 0;
  // By channel.
  std::vector<Intensity> intensities;
  // By class of point.
  std::map<std::size_t, std::int64_t> counts;
};

struct SectionTally {
  int series = 0;
  bool doubtful = false;
  // By class: whether points were supplied. If not, the section's count is missing, not zero.
  std::vector<bool> counted;
  std::map<Zone, ZoneTally> zones;
};

// A zone with its descendants, for one class of point, over the sure or the doubtful sections of
// one series.
struct ZoneTotal {
  Zone zone = kNoZone;
  std::size_t point_class = 0;
  bool doubtful = false;
  int series = 0;

  // Over the sections that were counted.
  std::int64_t count = 0;
  std::int64_t own_count = 0;  // Without descendants.
  double area_um2 = 0;
  int sections = 0;
  // Over those that were not.
  double uncounted_area_um2 = 0;
  int uncounted_sections = 0;
  // Over both, by channel. Channels at the end may be missing, if they have no pixels.
  std::vector<Intensity> intensities;
};

// The zones that any section shows: by series, the sure sections' first, then in the order of the
// ontology, left before right, and by class. With a `choice`, zones are of its regions instead.
[[nodiscard]] std::vector<ZoneTotal> total(std::span<const SectionTally> sections,
                                           const Ontology& ontology,
                                           const RegionChoice& choice = {});

}  // namespace jetmatch
