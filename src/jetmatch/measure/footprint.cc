#include "jetmatch/measure/footprint.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

constexpr int row_axis(int axis) { return axis == 0 ? 1 : 0; }
constexpr int column_axis(int axis) { return axis == 2 ? 1 : 2; }

double depth_at(const Footprint& section, double column, double row) {
  return section.first + dot(section.slope, {column, row});
}

float interpolated(const Image& image, PixelPoint p) {
  const double x = std::clamp(p.x - 0.5, 0.0, image.cols - 1.0);
  const double y = std::clamp(p.y - 0.5, 0.0, image.rows - 1.0);
  const auto in_row = [&](int row) {
    return std::lerp(image(row, cvFloor(x)), image(row, cvCeil(x)), x - cvFloor(x));
  };
  return static_cast<float>(std::lerp(in_row(cvFloor(y)), in_row(cvCeil(y)), y - cvFloor(y)));
}

}  // namespace

FootprintSampler::FootprintSampler(const SectionMap& map, const Placement& placement,
                                   const Affine2& to_box, const VoxelGrid& grid)
    : grid_(grid) {
  const Plane& plane = placement.plane;
  const MicronPoint normal = cross(plane.right, plane.down);
  int& axis = blank_.axis;
  for (const int other : {1, 2}) {
    if (std::abs(normal[other]) > std::abs(normal[axis])) axis = other;
  }
  const int rows = row_axis(axis);
  const int columns = column_axis(axis);
  const VoxelPoint origin = grid.to_voxel(plane.origin);
  blank_.slope = -1 / normal[axis] * PixelPoint{normal[columns], normal[rows]};
  blank_.first = origin[axis] - dot(blank_.slope, {origin[columns], origin[rows]});

  const Affine2 to_plane = Affine2{plane.right[columns], plane.down[columns], plane.origin[columns],
                                   plane.right[rows],    plane.down[rows],    plane.origin[rows]}
                               .inverse() *
                           Affine2::translation({grid.first_um[columns], grid.first_um[rows]}) *
                           Affine2::scaling(grid.voxel_um.ap, grid.voxel_um.ap);
  const Affine2 to_image = to_box.inverse();
  // A copy, so that its tables do not outlast this.
  const Mapping mapping = placement.mapping;  // NOLINT(performance-unnecessary-copy-initialization)
  counts_ = cv::Mat1i::zeros(grid.shape[rows], grid.shape[columns]);
  for (int y = 0; y < kSamples * counts_.rows; ++y) {
    for (int x = 0; x < kSamples * counts_.cols; ++x) {
      const std::optional<PixelPoint> in_box =
          mapping.inverse(to_plane({(x + 0.5) / kSamples - 0.5, (y + 0.5) / kSamples - 0.5}));
      if (!in_box || map.zone_at(to_image(*in_box)) == kNoZone) continue;
      samples_.emplace_back(cv::Point(x / kSamples, y / kSamples), to_image(*in_box));
      ++counts_(samples_.back().first);
    }
  }
}

Footprint FootprintSampler::per_sample(const Image& sums) const {
  Footprint result = blank_;
  cv::divide(sums, counts_, result.values, 1, CV_32F);
  result.values.setTo(NAN, counts_ < std::ceil(0.5 * kSamples * kSamples));
  return result;
}

Footprint FootprintSampler::mean_of(const Image& values, const Affine2& to_values) const {
  Image sums = Image::zeros(counts_.size());
  for (const auto& [line, pixel] : samples_) sums(line) += interpolated(values, to_values(pixel));
  return per_sample(sums);
}

Footprint FootprintSampler::density_of(std::span<const MicronPoint> points) const {
  const double sample_mm2 = std::pow(grid_.voxel_um.ap / 1000 / kSamples, 2) *
                            std::sqrt(1 + dot(blank_.slope, blank_.slope));
  Image sums = Image::zeros(counts_.size());
  for (const MicronPoint point : points) {
    const VoxelPoint voxel = grid_.to_voxel(point);
    const cv::Point line(cvFloor(voxel[column_axis(blank_.axis)] + 0.5),
                         cvFloor(voxel[row_axis(blank_.axis)] + 0.5));
    if (line.inside({{}, sums.size()})) sums(line) += static_cast<float>(1 / sample_mm2);
  }
  return per_sample(sums);
}

Image page_of(std::span<const Footprint> sections, const VoxelGrid& grid, int ap, double reach) {
  struct Nearest {
    double distance = HUGE_VAL;
    double sum = 0;
    int count = 0;
  };
  const cv::Size size(grid.shape[2], grid.shape[1]);
  std::vector<Nearest> voxels(size.area());
  reach = std::max(reach, 0.5);
  const std::array<cv::Range, 3> page{{{ap, ap + 1}, {0, size.height}, {0, size.width}}};
  for (const Footprint& section : sections) {
    const cv::Range along = page[section.axis];
    const cv::Range rows = page[row_axis(section.axis)];
    const cv::Range columns = page[column_axis(section.axis)];
    std::array<int, 3> at{};
    for (int row = rows.start; !section.values.empty() && row < rows.end; ++row) {
      const auto [low, high] =
          std::minmax({depth_at(section, 0, row), depth_at(section, columns.end, row)});
      if (high + reach < along.start || low - reach > along.end) continue;
      at[row_axis(section.axis)] = row;
      for (int column = columns.start; column < columns.end; ++column) {
        const float value = section.values(row, column);
        if (std::isnan(value)) continue;
        at[column_axis(section.axis)] = column;
        // A plane on the face between two voxels belongs to the second, as a point does.
        const double depth = depth_at(section, column, row);
        const auto above = [&](double place) {
          return cvFloor(std::clamp(place + 1, 1.0 * along.start, 1.0 * along.end));
        };
        for (int i = above(depth - reach); i < above(depth + reach); ++i) {
          at[section.axis] = i;
          const double distance = i == std::floor(depth + 0.5) ? 0 : std::abs(i - depth);
          Nearest& voxel = voxels[at[1] * size.width + at[2]];
          if (distance < voxel.distance) voxel = {distance};
          if (distance > voxel.distance) continue;
          voxel.sum += value;
          ++voxel.count;
        }
      }
    }
  }
  Image result(size);
  std::ranges::transform(voxels, result[0], [](const Nearest& voxel) {
    return voxel.count > 0 ? static_cast<float>(voxel.sum / voxel.count) : NAN;
  });
  return result;
}

}  // namespace jetmatch
