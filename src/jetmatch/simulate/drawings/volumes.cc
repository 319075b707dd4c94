#include "jetmatch/simulate/drawings/volumes.h"

#include <cmath>

#include "jetmatch/geometry/point.h"

namespace jetmatch {
namespace {

// Facets round a cross-section and along a curved axis: enough that no corner shows.
constexpr int kRoundSides = 36;
constexpr int kCurveSteps = 18;
// Stands in for a radius of zero, at which facets would have no normal.
constexpr double kTipRadius = 1e-3;

// A cross-section: centre + cos(t) u + sin(t) v, with u x v pointing along the sweep.
struct Ring {
  Point3 centre;
  Point3 u;
  Point3 v;
};

Polyhedron sweep(const std::vector<Ring>& rings, int sides) {
  Polyhedron mesh;
  for (const Ring& ring : rings) {
    for (int i = 0; i < sides; ++i) {
      const double angle = to_radians(360.0 * (i + 0.5) / sides);
      mesh.points.push_back(ring.centre + std::cos(angle) * ring.u + std::sin(angle) * ring.v);
    }
  }
  const int last = static_cast<int>(mesh.points.size()) - sides;
  for (int first = 0; first < last; first += sides) {
    for (int i = 0; i < sides; ++i) {
      const int a = first + i;
      const int b = first + (i + 1) % sides;
      mesh.triangles.push_back({a, b, b + sides});
      mesh.triangles.push_back({a, b + sides, a + sides});
    }
  }
  for (int i = 1; i + 1 < sides; ++i) {
    mesh.triangles.push_back({0, i + 1, i});
    mesh.triangles.push_back({last, last + i, last + i + 1});
  }
  return mesh;
}

Ring level_ring(Point3 centre, double x_radius, double z_radius) {
  return {centre, {0, 0, std::max(z_radius, kTipRadius)}, {std::max(x_radius, kTipRadius), 0, 0}};
}

Polyhedron ball_from(Point3 centre, Point3 radii, double lowest_deg) {
  std::vector<Ring> rings;
  for (int i = 0; i <= kCurveSteps; ++i) {
    const double latitude = to_radians(std::lerp(lowest_deg, 90.0, 1.0 * i / kCurveSteps));
    rings.push_back(level_ring(centre + Point3(0, radii[1] * std::sin(latitude), 0),
                               radii[0] * std::cos(latitude), radii[2] * std::cos(latitude)));
  }
  return sweep(rings, kRoundSides);
}

}  // namespace

Polyhedron block(Point3 foot, Point3 size, double taper_x, double taper_z) {
  const double x = size[0] / std::numbers::sqrt2;
  const double z = size[2] / std::numbers::sqrt2;
  return sweep(
      {level_ring(foot, x, z), level_ring(foot + Point3(0, size[1], 0), taper_x * x, taper_z * z)},
      4);
}

Polyhedron cone(Point3 from, Point3 to, double from_radius, double to_radius) {
  const Point3 axis = cv::normalize(to - from);
  const Point3 u =
      cv::normalize(axis.cross(std::abs(axis[2]) < 0.9 ? Point3(0, 0, 1) : Point3(1, 0, 0)));
  const auto ring = [&](Point3 centre, double radius) {
    return Ring{centre, std::max(radius, kTipRadius) * u,
                std::max(radius, kTipRadius) * axis.cross(u)};
  };
  return sweep({ring(from, from_radius), ring(to, to_radius)}, kRoundSides);
}

Polyhedron ball(Point3 centre, Point3 radii) { return ball_from(centre, radii, -90); }

Polyhedron dome(Point3 centre, Point3 radii) { return ball_from(centre, radii, 0); }

Polyhedron arch(Point3 centre, double bend_radius, double radius, double from_deg, double to_deg) {
  std::vector<Ring> rings;
  for (int i = 0; i <= kCurveSteps; ++i) {
    const double angle = to_radians(std::lerp(from_deg, to_deg, 1.0 * i / kCurveSteps));
    const Point3 outwards(std::cos(angle), std::sin(angle), 0);
    rings.push_back({centre + bend_radius * outwards, {0, 0, radius}, radius * outwards});
  }
  return sweep(rings, kRoundSides);
}

}  // namespace jetmatch
