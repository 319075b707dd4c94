#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "jetmatch/atlas/ontology.h"
#include "jetmatch/atlas/volume.h"

namespace jetmatch {

// Neighbouring voxels of one region along the ML axis, from the end of the previous run to `end`.
struct LabelRun {
  std::uint16_t end = 0;
  RegionIndex region = kOutside;
};

// The region of every voxel, run-length coded. That takes Allen's 25 µm labels from 308 MB to
// about 10, so the finest labels are always at hand.
struct Labels {
  VoxelGrid grid;
  std::vector<LabelRun> runs;
  // Where each (ap, dv) row starts in `runs`, and where the last one ends.
  std::vector<std::uint32_t> row_starts{0};

  // Rows are appended in the order of VoxelGrid::index.
  void append_row(std::span<const RegionIndex> regions);

  [[nodiscard]] std::span<const LabelRun> row(int ap, int dv) const {
    const std::size_t index = static_cast<std::size_t>(ap) * grid.shape[1] + dv;
    return {runs.data() + row_starts[index], runs.data() + row_starts[index + 1]};
  }
  // The region of the nearest voxel; kOutside beyond the volume.
  [[nodiscard]] RegionIndex at(VoxelPoint point) const;
  [[nodiscard]] RegionIndex at(MicronPoint point) const { return at(grid.to_voxel(point)); }
  // The same for start, start + step and so on, with a look-up only where the line leaves a run.
  void read_line(VoxelPoint start, VoxelPoint step, std::span<RegionIndex> regions) const;
};

// A box along the atlas's axes.
struct Bounds {
  MicronPoint low;
  MicronPoint high;
};

// The box that holds every labelled voxel, of which there must be one.
[[nodiscard]] Bounds bounds_of(const Labels& labels);

// By region: whether some of its descendants label voxels. Its own voxels are then only the part of
// it that belongs to none of them.
[[nodiscard]] std::vector<bool> divided_regions(const Labels& labels, const Ontology& ontology);

// What such a part is called, wherever it is drawn by itself.
[[nodiscard]] Region remainder_of(Region region);

// The mean ML coordinate of the labelled voxels, which estimates the midline.
[[nodiscard]] double mean_ml_um(const Labels& labels);

}  // namespace jetmatch
