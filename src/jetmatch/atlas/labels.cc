#include "jetmatch/atlas/labels.h"

#include <algorithm>

#include "jetmatch/atlas/label_runs.h"

namespace jetmatch {
namespace {

// Calls visit(ap, dv, first, end) for each run that is not outside.
template <class Visit>
void for_each_labelled_run(const Labels& labels, Visit visit) {
  for (int ap = 0; ap < labels.grid.shape[0]; ++ap) {
    for (int dv = 0; dv < labels.grid.shape[1]; ++dv) {
      int first = 0;
      for (const LabelRun& run : labels.row(ap, dv)) {
        if (run.region != kOutside) visit(ap, dv, first, run.end);
        first = run.end;
      }
    }
  }
}

}  // namespace

void Labels::append_row(std::span<const RegionIndex> regions) {
  for (std::size_t end = 1; end <= regions.size(); ++end) {
    if (end == regions.size() || regions[end] != regions[end - 1]) {
      runs.push_back({static_cast<std::uint16_t>(end), regions[end - 1]});
    }
  }
  row_starts.push_back(static_cast<std::uint32_t>(runs.size()));
}

RegionIndex Labels::at(VoxelPoint point) const {
  RegionIndex region = kOutside;
  read_line(point, {}, {&region, 1});
  return region;
}

void Labels::read_line(VoxelPoint start, VoxelPoint step, std::span<RegionIndex> regions) const {
  const auto [pages, rows, columns] = grid.shape;
  // The run that the last point was in.
  int ap = -1;
  int dv = -1;
  int first = 0;
  LabelRun run;
  start = start + VoxelPoint{0.5, 0.5, 0.5};
  for (int i = 0; i < std::ssize(regions); ++i) {
    const VoxelPoint p = start + i * step;
    // Written so that NaN is outside.
    if (!(p.ap >= 0 && p.ap < pages && p.dv >= 0 && p.dv < rows && p.ml >= 0 && p.ml < columns)) {
      regions[i] = kOutside;
      continue;
    }
    const int ml = static_cast<int>(p.ml);
    if (static_cast<int>(p.ap) != ap || static_cast<int>(p.dv) != dv || ml < first ||
        ml >= run.end) {
      ap = static_cast<int>(p.ap);
      dv = static_cast<int>(p.dv);
      const std::span<const LabelRun> candidates = row(ap, dv);
      const std::size_t found = run_holding(candidates, ml);
      first = found == 0 ? 0 : candidates[found - 1].end;
      run = candidates[found];
    }
    regions[i] = run.region;
  }
}

Bounds bounds_of(const Labels& labels) {
  std::array<int, 3> low = labels.grid.shape;
  std::array<int, 3> high{};
  for_each_labelled_run(labels, [&](int ap, int dv, int first, int end) {
    low = {std::min(low[0], ap), std::min(low[1], dv), std::min(low[2], first)};
    high = {std::max(high[0], ap + 1), std::max(high[1], dv + 1), std::max(high[2], end)};
  });
  const auto corner = [&](const std::array<int, 3>& index) {
    return labels.grid.to_micron({index[0] - 0.5, index[1] - 0.5, index[2] - 0.5});
  };
  return {corner(low), corner(high)};
}

std::vector<bool> divided_regions(const Labels& labels, const Ontology& ontology) {
  std::vector<char> labelled(ontology.size());
  for (const LabelRun run : labels.runs) labelled[run.region] = 1;
  std::vector<bool> divided(ontology.size());
  for (std::size_t region = ontology.size(); region-- > 1;) {
    const RegionIndex parent = ontology[region].parent;
    if (parent != kOutside && (labelled[region] != 0 || divided[region])) divided[parent] = true;
  }
  return divided;
}

Region remainder_of(Region region) {
  region.acronym += "-other";
  region.name += ", outside its subdivisions";
  return region;
}

double mean_ml_um(const Labels& labels) {
  double sum = 0;
  double count = 0;
  for_each_labelled_run(labels, [&](int, int, int first, int end) {
    sum += (end - first) * (first + end - 1) / 2.0;
    count += end - first;
  });
  return labels.grid.to_micron({0, 0, sum / count}).ml;
}

}  // namespace jetmatch
