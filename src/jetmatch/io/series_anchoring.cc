// Between our planes and warps, and QuickNII's anchorings and VisuAlign's markers.

#include <algorithm>

#include "jetmatch/io/series_file.h"

namespace jetmatch {
namespace {

// Markers this far outside an image, as a share of its size, stand in for the fixed corners at 0.1.
constexpr double kOutsideCorners = 0.099;

// Turns both axes by the same angle until they are perpendicular. `centre` stays where it is.
Plane without_shear(const Plane& plane, PixelPoint centre) {
  const auto unit = [](MicronPoint p) { return (1 / length(p)) * p; };
  const MicronPoint between = unit(unit(plane.right) + unit(plane.down));
  const MicronPoint across = unit(unit(plane.right) - unit(plane.down));
  const MicronPoint right = length(plane.right) * unit(between + across);
  const MicronPoint down = length(plane.down) * unit(between - across);
  return {plane(centre) - centre.x * right - centre.y * down, right, down};
}

std::vector<PixelPoint> corners_of(PixelPoint size, double outside) {
  const PixelPoint low = -outside * size;
  const PixelPoint high = (1 + outside) * size;
  return {low, {high.x, low.y}, {low.x, high.y}, high};
}

}  // namespace

Plane plane_of(const SeriesSlice& slice, const QuickNiiSpace& space) {
  const auto& a = slice.anchoring.value();
  return {space.to_position({a[0], a[1], a[2]}),
          (1 / slice.width) * space.to_displacement({a[3], a[4], a[5]}),
          (1 / slice.height) * space.to_displacement({a[6], a[7], a[8]})};
}

Mesh mesh_of(const SeriesSlice& slice) {
  return slice.markers.empty() ? Mesh() : Mesh(slice.width, slice.height, slice.markers);
}

void anchor(SeriesSlice& slice, const Plane& plane, const Mesh& warp, const Affine2& to_box,
            PixelPoint box_size, const QuickNiiSpace& space) {
  const Affine2 from_box = to_box.inverse();
  const Plane square = without_shear(plane * to_box, from_box(0.5 * box_size));
  const auto [ox, oy, oz] = space.from_position(square.origin);
  const auto [ux, uy, uz] = space.from_displacement(slice.width * square.right);
  const auto [vx, vy, vz] = space.from_displacement(slice.height * square.down);
  slice.anchoring = {ox, oy, oz, ux, uy, uz, vx, vy, vz};

  // The corners keep the shear exact out to the image's edge.
  const PixelPoint size{slice.width, slice.height};
  std::vector<PixelPoint> points = corners_of(size, warp.markers().empty() ? 0 : kOutsideCorners);
  const bool box_is_smaller = length(from_box.linear(box_size)) < 0.99 * length(size);
  if (box_is_smaller && !warp.markers().empty()) {
    for (const PixelPoint p : corners_of(box_size, kOutsideCorners)) points.push_back(from_box(p));
  }
  for (const Marker& marker : warp.markers()) points.push_back(from_box(marker.image));
  slice.markers.clear();
  for (const PixelPoint p : points) {
    const double outside = std::max(std::abs(p.x / size.x - 0.5), std::abs(p.y / size.y - 0.5));
    if (outside < 0.6) slice.markers.push_back({square.project(plane(warp(to_box(p)))), p});
  }
}

}  // namespace jetmatch
