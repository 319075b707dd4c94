#include "jetmatch/atlas/border.h"

#include <gmock/gmock.h>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

// Balls of several labels, some cut by the volume's edge, in oblong voxels.
Labels balls() {
  Labels labels{{{14, 11, 17}, {30, 20, 25}, {0, 10, 12.5}}};
  for (int line = 0; line < 14 * 11; ++line) {
    const int ap = line / 11;
    const int dv = line % 11;
    std::vector<RegionIndex> row(17);
    for (int ml = 0; ml < 17; ++ml) {
      if (std::hypot(ap - 5, dv - 5, ml - 6) < 7.5) row[ml] = 1;
      if (std::hypot(ap - 9, dv - 3, ml - 10) < 3) row[ml] = 2;
    }
    labels.append_row(row);
  }
  return labels;
}

// Over every voxel, and a layer around the volume.
double by_brute_force(const Labels& labels, VoxelPoint p, double nearest) {
  const auto [pages, rows, columns] = labels.grid.shape;
  const RegionIndex own = labels.at(p);
  for (int ap = -1; ap <= pages; ++ap) {
    for (int dv = -1; dv <= rows; ++dv) {
      for (int ml = -1; ml <= columns; ++ml) {
        const VoxelPoint centre{1.0 * ap, 1.0 * dv, 1.0 * ml};
        if (labels.at(centre) == own) continue;
        MicronPoint gap;
        for (int axis = 0; axis < 3; ++axis) {
          gap[axis] =
              std::max(std::abs(p[axis] - centre[axis]) - 0.5, 0.0) * labels.grid.voxel_um[axis];
        }
        nearest = std::min(nearest, length(gap));
      }
    }
  }
  return nearest;
}

TEST(DistanceToBorder, IsThatToTheNearestVoxelOfAnotherLabelOrTheLimit) {
  const Labels labels = balls();
  cv::RNG random(5);
  for (int i = 0; i < 400; ++i) {
    const VoxelPoint p{random.uniform(-0.5, 13.5), random.uniform(-0.5, 10.5),
                       random.uniform(-0.5, 16.5)};
    const double limit = i % 2 == 0 ? 1000 : 40;
    ASSERT_NEAR(distance_to_border(labels, labels.grid.to_micron(p), limit),
                by_brute_force(labels, p, limit), 1e-9);
  }
  EXPECT_EQ(distance_to_border(labels, {-500, 0, 0}, 70), 70);
}

}  // namespace

}  // namespace jetmatch
