// Between our planes and warps, and QuickNII's anchorings and VisuAlign's markers.

#include <algorithm>

#include "jetmatch/geometry/delaunay.h"
#include "jetmatch/geometry/follow.h"
#include "jetmatch/io/series_file.h"

namespace jetmatch {
namespace {

// Markers this far outside an image, as a share of its size, stand in for the fixed corners at 0.1.
constexpr double kOutsideCorners = 0.099;
// They come inwards by this share at a time, until the shear no longer takes them past those.
constexpr double kInwards = 0.009;

// In voxels: how closely a mesh is copied, and how closely any other mapping is followed. A copy is
// nearly exact already, so a close one takes few more markers.
constexpr double kCopyTolerance = 0.1;
constexpr double kFollowTolerance = 0.5;
// They are compared at this many places along the box's longer side: 100 µm apart in a mouse.
constexpr double kStepsAcross = 128;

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
  return {low, {high.x, low.y}, high, {low.x, high.y}};
}

using Map = std::function<PixelPoint(PixelPoint)>;

// Those that a slice of `size` has room for.
std::vector<Marker> markers_at(std::span<const PixelPoint> points, const Map& map,
                               PixelPoint size) {
  std::vector<Marker> markers;
  for (const PixelPoint p : points) {
    const double outside = std::max(std::abs(p.x / size.x - 0.5), std::abs(p.y / size.y - 0.5));
    if (outside < 0.6) markers.push_back({map(p), p});
  }
  return markers;
}

// The fixed corners of the box's own mesh, as nearly as they can follow `shear` without folding.
std::vector<PixelPoint> stand_in_corners(const Map& shear, const Affine2& from_box,
                                         PixelPoint box_size, PixelPoint size) {
  for (double outside = kOutsideCorners;; outside -= kInwards) {
    std::vector<PixelPoint> corners = corners_of(box_size, outside);
    std::ranges::transform(corners, corners.begin(), from_box);
    const Mesh sheared(size.x, size.y, markers_at(corners, shear, size));
    if (sheared.folded_cells() == 0 || outside < kInwards) return corners;
  }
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

void anchor(SeriesSlice& slice, const Plane& plane, const Mapping& stored, const Affine2& to_box,
            PixelPoint box_size, const QuickNiiSpace& space, const Contours& tissue) {
  // A copy, so that its tables do not outlast the call.
  const Mapping warp{stored.pieces};
  const Affine2 from_box = to_box.inverse();
  const Plane square = without_shear(plane * to_box, from_box(0.5 * box_size));
  const auto [ox, oy, oz] = space.from_position(square.origin);
  const auto [ux, uy, uz] = space.from_displacement(slice.width * square.right);
  const auto [vx, vy, vz] = space.from_displacement(slice.height * square.down);
  slice.anchoring = {ox, oy, oz, ux, uy, uz, vx, vy, vz};

  const PixelPoint size{slice.width, slice.height};
  const auto on_square = [&](PixelPoint p) { return square.project(plane(p)); };
  const Affine2 to_square = span_of(on_square({0, 0}), on_square({1, 0}), on_square({0, 1}));
  const Map exact = [&](PixelPoint p) { return to_square(warp(to_box(p))); };
  const Mesh& mesh = warp.pieces[0].mesh;
  if (warp.is_mesh() && mesh.markers().empty()) {
    // The corners keep the shear exact out to the image's edge.
    slice.markers = markers_at(corners_of(size, 0), exact, size);
    return;
  }

  std::vector<PixelPoint> points = stand_in_corners(to_square * to_box, from_box, box_size, size);
  if (warp.is_mesh()) {
    for (const Marker& marker : mesh.markers()) points.push_back(from_box(marker.image));
  }
  slice.markers = markers_at(points, exact, size);
  // Folds that we have are part of what our labels mean, so they must not be undone.
  if (warp.is_mesh() && mesh.folded_cells() > 0) return;

  // The same markers make other cells where the slice's corners or proportions are not the box's.
  Contours shown = tissue.empty() ? Contours{corners_of(box_size, 0)} : tissue;
  for (auto& outline : shown) std::ranges::transform(outline, outline.begin(), from_box);
  const double voxel = space.voxel_um.ml / std::max(length(square.right), length(square.down));
  const PixelPoint box = from_box.linear(box_size);
  const Mesh copy = mesh_following(exact, shown, {size.x, size.y},
                                   voxel * (warp.is_mesh() ? kCopyTolerance : kFollowTolerance),
                                   std::max(box.x, box.y) / kStepsAcross, slice.markers);
  slice.markers.assign(copy.markers().begin(), copy.markers().end());
}

}  // namespace jetmatch
