#include "jetmatch/atlas/chosen_regions.h"

#include <set>

namespace jetmatch {

ChosenRegion chosen(RegionIndex region, const Ontology& ontology) {
  return {ontology[region], {region}};
}

ChosenRegion merged(const std::string& name, const std::vector<RegionIndex>& members,
                    const Ontology& ontology) {
  const std::set<RegionIndex> given(members.begin(), members.end());
  ChosenRegion result;
  for (const RegionIndex member : given) {
    RegionIndex above = ontology[member].parent;
    while (above != kOutside && !given.contains(above)) above = ontology[above].parent;
    if (above == kOutside) result.members.push_back(member);
  }
  if (result.members.size() == 1) result.region = ontology[result.members[0]];
  if (result.region.name != name) result.region.acronym = result.region.name = name;
  return result;
}

RegionChoice regions_at_level(int level, const Labels& labels, const Ontology& ontology) {
  const std::vector<bool> divided = divided_regions(labels, ontology);
  std::vector<int> levels(ontology.size(), -1);
  // Whether a region, or one above it, is chosen.
  std::vector<bool> taken(ontology.size());
  RegionChoice choice;
  for (std::size_t i = 1; i < ontology.size(); ++i) {
    const RegionIndex parent = ontology[i].parent;
    levels[i] = levels[parent] + 1;
    taken[i] = taken[parent] || levels[i] == level || !divided[i];
    if (taken[i] && !taken[parent]) choice.push_back(chosen(static_cast<RegionIndex>(i), ontology));
  }
  return choice;
}

std::vector<std::size_t> holders_in(const RegionChoice& choice, const Ontology& ontology) {
  std::vector<std::size_t> holders(ontology.size(), choice.size());
  for (std::size_t i = 0; i < choice.size(); ++i) {
    for (const RegionIndex member : choice[i].members)
      holders[member] = std::min(holders[member], i);
  }
  for (std::size_t i = 1; i < ontology.size(); ++i) {
    if (holders[i] == choice.size()) holders[i] = holders[ontology[i].parent];
  }
  return holders;
}

std::vector<double> region_volumes(const Labels& labels, const Ontology& ontology) {
  const MicronPoint voxel = labels.grid.voxel_um;
  std::vector<double> volumes(ontology.size());
  for (int ap = 0; ap < labels.grid.shape[0]; ++ap) {
    for (int dv = 0; dv < labels.grid.shape[1]; ++dv) {
      int start = 0;
      for (const auto [end, region] : labels.row(ap, dv)) {
        volumes[region] += (end - start) * voxel.ap * voxel.dv * voxel.ml;
        start = end;
      }
    }
  }
  for (std::size_t i = ontology.size() - 1; i > 0; --i) volumes[ontology[i].parent] += volumes[i];
  return volumes;
}

}  // namespace jetmatch
