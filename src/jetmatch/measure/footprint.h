#pragma once

#include <span>

#include "jetmatch/measure/section_map.h"

namespace jetmatch {

// A value of one section for each line of voxels that runs through it, along the axis of a grid
// that is nearest to its normal. The grid's voxels must be cubes.
struct Footprint {
  int axis = 0;
  // Where along that axis the plane cuts the line (row, column): first + slope . (column, row), in
  // voxels.
  double first = 0;
  PixelPoint slope;
  // Rows follow the first of the other two axes. NaN where under half a voxel is tissue.
  Image values;
};

// One section and the grid that it is resampled on.
class FootprintSampler {
 public:
  // Samples lie this many to a voxel's side.
  static constexpr int kSamples = 3;

  // `to_box` is the one that `map` was given.
  FootprintSampler(const SectionMap& map, const Placement& placement, const Affine2& to_box,
                   const VoxelGrid& grid);

  // The mean over the tissue. `to_values` takes the image's pixels to those of `values`, which
  // should be about as far apart as the samples.
  [[nodiscard]] Footprint mean_of(const Image& values, const Affine2& to_values) const;
  // Points for each square millimetre of tissue, in the atlas.
  [[nodiscard]] Footprint density_of(std::span<const MicronPoint> points) const;

 private:
  [[nodiscard]] Footprint per_sample(const Image& sums) const;

  VoxelGrid grid_;
  Footprint blank_;
  // Each sample that is on tissue: its line, and its position in the image.
  std::vector<std::pair<cv::Point, PixelPoint>> samples_;
  cv::Mat1i counts_;
};

// One coronal page of the volume that sections make. A voxel takes the mean of those that pass
// through it, or else the nearest within `reach` voxels, or else NaN.
[[nodiscard]] Image page_of(std::span<const Footprint> sections, const VoxelGrid& grid, int ap,
                            double reach);

}  // namespace jetmatch
