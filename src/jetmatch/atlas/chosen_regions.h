#pragma once

#include <string>
#include <vector>

#include "jetmatch/atlas/labels.h"

namespace jetmatch {

// A region of the atlas with its descendants, or several of them under a name of the user's.
struct ChosenRegion {
  // Several have the id 0 and no parent.
  Region region;
  // None lies within another, so what they hold can be added.
  std::vector<RegionIndex> members;
};

using RegionChoice = std::vector<ChosenRegion>;

[[nodiscard]] ChosenRegion chosen(RegionIndex region, const Ontology& ontology);
// `members` may repeat and contain each other.
[[nodiscard]] ChosenRegion merged(const std::string& name, const std::vector<RegionIndex>& members,
                                  const Ontology& ontology);

// The regions `level` steps below the top, and those above them that are not divided further.
[[nodiscard]] RegionChoice regions_at_level(int level, const Labels& labels,
                                            const Ontology& ontology);

// By region: the one of `choice` that holds it most narrowly, or choice.size() if none does.
[[nodiscard]] std::vector<std::size_t> holders_in(const RegionChoice& choice,
                                                  const Ontology& ontology);

// By region, with its descendants and both sides, in cubic microns.
[[nodiscard]] std::vector<double> region_volumes(const Labels& labels, const Ontology& ontology);

}  // namespace jetmatch
