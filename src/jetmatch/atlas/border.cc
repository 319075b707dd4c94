#include "jetmatch/atlas/border.h"

#include <algorithm>
#include <cmath>

namespace jetmatch {
namespace {

// Calls visit(index, squared microns to that layer of voxels) on either side of `position`, from
// the nearest outward, while a layer may still hold something nearer than `best`.
template <class Visit>
void walk_outward(double position, int count, double voxel_um, double base, const double& best,
                  const Visit& visit) {
  const int own = static_cast<int>(position);
  visit(own, base);
  for (int step = 1;; ++step) {
    bool visited = false;
    for (const auto& [index, voxels] : {std::pair{own - step, position - (own - step + 1)},
                                        std::pair{own + step, own + step - position}}) {
      const double squared = base + voxels * voxels * voxel_um * voxel_um;
      if (index < 0 || index >= count || squared >= best) continue;
      visit(index, squared);
      visited = true;
    }
    if (!visited) return;
  }
}

}  // namespace

double distance_to_border(const Labels& labels, MicronPoint point, double limit_um) {
  const VoxelGrid& grid = labels.grid;
  const RegionIndex own = labels.at(point);
  // Voxel i now covers [i, i + 1).
  const VoxelPoint p = grid.to_voxel(point) + VoxelPoint{0.5, 0.5, 0.5};
  for (int axis = 0; axis < 3; ++axis) {
    const double to_edge = std::min(p[axis], grid.shape[axis] - p[axis]);
    if (!(p[axis] >= 0 && p[axis] < grid.shape[axis])) return limit_um;
    if (own != kOutside) limit_um = std::min(limit_um, to_edge * grid.voxel_um[axis]);
  }
  double best = limit_um * limit_um;
  const int ml = static_cast<int>(p.ml);
  const auto search_row = [&](std::span<const LabelRun> row, double squared) {
    const auto run = std::ranges::upper_bound(row, ml, {}, &LabelRun::end);
    const auto reach = [&](double voxels) {
      const double um = voxels * grid.voxel_um.ml;
      best = std::min(best, squared + um * um);
    };
    if (run->region != own) return reach(0);
    if (run != row.begin()) reach(p.ml - std::prev(run)->end);
    if (std::next(run) != row.end()) reach(run->end - p.ml);
  };
  walk_outward(p.ap, grid.shape[0], grid.voxel_um.ap, 0, best, [&](int ap, double to_page) {
    walk_outward(p.dv, grid.shape[1], grid.voxel_um.dv, to_page, best,
                 [&](int dv, double to_row) { search_row(labels.row(ap, dv), to_row); });
  });
  return std::sqrt(best);
}

}  // namespace jetmatch
