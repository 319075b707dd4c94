#pragma once

#include <array>
#include <opencv2/core/matx.hpp>
#include <vector>

// Simple volumes as meshes: a cross-section swept along an axis, which is all that a geon is.
// x is to the right, y up and z towards the viewer.
namespace jetmatch {

using Point3 = cv::Vec3d;

struct Polyhedron {
  std::vector<Point3> points;
  // Anticlockwise when seen from outside.
  std::vector<std::array<int, 3>> triangles;
};

// Stands on `foot`, the middle of its base. Its top is the base scaled by the two tapers.
[[nodiscard]] Polyhedron block(Point3 foot, Point3 size, double taper_x = 1, double taper_z = 1);
[[nodiscard]] Polyhedron cone(Point3 from, Point3 to, double from_radius, double to_radius);
[[nodiscard]] inline Polyhedron rod(Point3 from, Point3 to, double radius) {
  return cone(from, to, radius, radius);
}
[[nodiscard]] Polyhedron ball(Point3 centre, Point3 radii);
// The upper half of a ball.
[[nodiscard]] Polyhedron dome(Point3 centre, Point3 radii);
// A bent rod in the plane of x and y, between two angles anticlockwise from x.
[[nodiscard]] Polyhedron arch(Point3 centre, double bend_radius, double radius, double from_deg,
                              double to_deg);

}  // namespace jetmatch
