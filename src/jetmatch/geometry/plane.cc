#include "jetmatch/geometry/plane.h"

#include <cmath>

namespace jetmatch {

double Plane::pixel_um() const { return std::sqrt(length(cross(right, down))); }

PixelPoint Plane::project(MicronPoint point) const {
  const MicronPoint offset = point - origin;
  const Affine2 gram{dot(right, right), dot(right, down), 0, dot(right, down), dot(down, down), 0};
  return gram.inverse()({dot(offset, right), dot(offset, down)});
}

View view_of(CuttingPlane cutting) {
  switch (cutting) {
    case CuttingPlane::kSagittal:
      return {.right = {1, 0, 0}, .down = {0, 1, 0}, .deeper = {0, 0, 1}};
    case CuttingPlane::kHorizontal:
      return {.right = {0, 0, 1}, .down = {1, 0, 0}, .deeper = {0, 1, 0}};
    default:
      return {.right = {0, 0, -1}, .down = {0, 1, 0}, .deeper = {1, 0, 0}};
  }
}

Plane upright_plane(const Cut& cut, CuttingPlane cutting, MicronPoint centre) {
  const View view = view_of(cutting);
  const auto unit = [](MicronPoint v) { return (1 / length(v)) * v; };
  const MicronPoint down = unit(view.down + cut.slope_down * view.deeper);
  const MicronPoint across = view.right + cut.slope_right * view.deeper;
  return {centre + (cut.depth_um - dot(centre, view.deeper)) * view.deeper,
          unit(across - dot(across, down) * down), down};
}

Cut cut_of(const Plane& plane, CuttingPlane cutting, MicronPoint centre) {
  const View view = view_of(cutting);
  const MicronPoint normal = cross(plane.right, plane.down);
  const double along = dot(normal, view.deeper);
  return {dot(centre, view.deeper) + dot(normal, plane.origin - centre) / along,
          -dot(normal, view.right) / along, -dot(normal, view.down) / along};
}

Tilt tilt_of(const Cut& cut) {
  return {to_degrees(std::atan(cut.slope_right)), -to_degrees(std::atan(cut.slope_down))};
}

Cut cut_at(double depth_um, Tilt tilt) {
  return {depth_um, std::tan(to_radians(tilt.ml_deg)), -std::tan(to_radians(tilt.dv_deg))};
}

Pose pose_of(const Plane& plane, CuttingPlane cutting) {
  const Plane upright = upright_plane(cut_of(plane, cutting, plane.origin), cutting, plane.origin);
  Affine2 map{dot(plane.right, upright.right), dot(plane.down, upright.right), 0,
              dot(plane.right, upright.down),  dot(plane.down, upright.down),  0};
  const bool mirrored = map.determinant() < 0;
  if (mirrored) map = Affine2::scaling(-1, 1) * map;
  // The rotation of the polar decomposition, which stretch along any axis leaves alone.
  return {to_degrees(std::atan2(map.a21 - map.a12, map.a11 + map.a22)), mirrored};
}

}  // namespace jetmatch
