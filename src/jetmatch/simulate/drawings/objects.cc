#include "jetmatch/simulate/drawings/objects.h"

#include <fmt/core.h>

#include <random>

#include "jetmatch/simulate/drawings/hidden_lines.h"

namespace jetmatch {
namespace {

// Each axis is stretched by up to this fraction either way.
constexpr double kStretch = 0.12;
// Three-quarter views from a little above, in which no face is edge-on; in degrees.
constexpr std::array kAzimuths = {22.0, 38.0};
constexpr std::array kElevations = {14.0, 24.0};

struct Kind {
  const char* name;
  std::vector<Polyhedron> volumes;
};

// `volumes`, and a copy of `leg` at each of (+-x, 0, +-z).
std::vector<Polyhedron> with_four(std::vector<Polyhedron> volumes, const Polyhedron& leg, double x,
                                  double z) {
  for (const Point3& offset :
       {Point3(-x, 0, -z), Point3(x, 0, -z), Point3(-x, 0, z), Point3(x, 0, z)}) {
    for (Point3& p : volumes.emplace_back(leg).points) p += offset;
  }
  return volumes;
}

Polyhedron wheel(double radius) { return rod({0, 0, -0.3}, {0, 0, 0.3}, radius); }

// clang-format off
const std::array<Kind, kObjectKinds>& kinds() {
  static const std::array<Kind, kObjectKinds> all = {{
    {"lamp", {cone({0, 6, 0}, {0, 10, 0}, 3.2, 1.6), rod({0, 0.7, 0}, {0, 6, 0}, 0.4),
              rod({0, 0, 0}, {0, 0.7, 0}, 2.2)}},
    {"table", with_four({block({0, 5, 0}, {10, 0.7, 6})}, block({0, 0, 0}, {0.7, 5, 0.7}), 4.2, 2.3)},
    {"chair", with_four({block({0, 4, 0}, {5, 0.7, 5}), block({0, 4.7, -2.1}, {4.8, 5, 0.6})},
                        block({0, 0, 0}, {0.6, 4, 0.6}), 2, 2)},
    {"mug", {rod({0, 0, 0}, {0, 7, 0}, 3), arch({3, 3.5, 0}, 2.2, 0.45, -110, 110),
             rod({0, -0.5, 0}, {0, 0, 0}, 5)}},
    {"hammer", {rod({0, 0, 0}, {0, 8, 0}, 0.5), block({0, 8, 0}, {3, 1.7, 1.7}),
                rod({1.5, 8.85, 0}, {3, 8.85, 0}, 0.7), cone({-1.5, 8.85, 0}, {-4, 8.4, 0}, 0.7, 0)}},
    {"bottle", {rod({0, 0, 0}, {0, 5.5, 0}, 1.9), cone({0, 5.5, 0}, {0, 7.3, 0}, 1.6, 0.75),
                rod({0, 7.3, 0}, {0, 9.3, 0}, 0.55), rod({0, 9.3, 0}, {0, 10, 0}, 0.8)}},
    {"house", {block({0, 0, 0}, {9, 4.5, 6}), block({0, 4.5, 0}, {10, 3, 7}, 1, 0),
               block({2.5, 6, 0.2}, {1.2, 2.8, 1.2}), block({-1.5, 0, 3.05}, {1.8, 3.2, 0.1})}},
    {"truck", with_four({block({-1.5, 0.4, 0}, {7, 4.5, 3.6}), block({3.6, 0.4, 0}, {2.8, 3.2, 3.2}, 0.7)},
                        wheel(1.1), 3.3, 2.1)},
    {"sailboat", {block({0, 0, 0}, {6, 1.6, 1.6}, 1.7, 1.8), rod({0, 1.6, 0}, {0, 10, 0}, 0.2),
                  block({0, 2.8, 0.3}, {6.5, 6.2, 0.05}, 0)}},
    {"airplane", {ball({0, 0, 0}, {5.5, 1, 1}), block({0.6, -0.2, 0}, {2.2, 0.25, 11}),
                  block({-4.2, 0.3, 0}, {1.8, 2.4, 0.2}, 0.5), block({-4.3, 0, 0}, {1.1, 0.15, 4.2})}},
    {"flashlight", {rod({-5, 0, 0}, {2, 0, 0}, 1.1), cone({2, 0, 0}, {4, 0, 0}, 1.3, 2),
                    rod({4, 0, 0}, {5, 0, 0}, 2.2), block({0, 0.8, 0}, {1.6, 0.8, 0.7})}},
    {"stool", {rod({0, 7, 0}, {0, 8, 0}, 3), rod({-3, 0, 1.5}, {-1.5, 7.3, 0.8}, 0.4),
               rod({3, 0, 1.5}, {1.5, 7.3, 0.8}, 0.4), rod({0, 0, -3.2}, {0, 7.3, -1.6}, 0.4)}},
    {"goblet", {cone({0, 5, 0}, {0, 10, 0}, 1.2, 3), rod({0, 0.5, 0}, {0, 5, 0}, 0.35),
                rod({0, 0, 0}, {0, 0.5, 0}, 2.3)}},
    {"mushroom", {dome({0, 5, 0}, {4.5, 3.5, 4.5}), cone({0, 0, 0}, {0, 5, 0}, 1.6, 1.1)}},
    {"snowman", {ball({0, 2.5, 0}, {2.8, 2.6, 2.8}), ball({0, 6.3, 0}, {1.8, 1.7, 1.8}),
                 rod({0, 7.6, 0}, {0, 7.9, 0}, 1.9), rod({0, 7.9, 0}, {0, 9.8, 0}, 1.1),
                 cone({0, 6.2, 1.5}, {0, 6.2, 4.5}, 0.45, 0)}},
    {"rocket", {rod({0, 1, 0}, {0, 7, 0}, 1.3), cone({0, 7, 0}, {0, 10.5, 0}, 1.5, 0),
                block({0, 1.2, 0}, {6, 3.6, 0.2}, 0.3), cone({0, -0.6, 0}, {0, 1, 0}, 1.2, 0.6)}},
    {"dumbbell", {rod({-3, 0, 0}, {3, 0, 0}, 0.55), rod({-4.6, 0, 0}, {-3, 0, 0}, 2.2),
                  rod({3, 0, 0}, {4.6, 0, 0}, 2.2)}},
    {"bed", {block({0, 1, 0}, {9, 1.6, 5}), block({-4.75, 0, 0}, {0.5, 5.2, 5.4}),
             block({4.75, 0, 0}, {0.5, 3.2, 5.4}), ball({-3.1, 3, 0}, {1.2, 0.6, 1.8})}},
    {"camera", {block({0, 0, 0}, {9, 5, 2.6}), rod({0, 2.4, 1.3}, {0, 2.4, 3.6}, 1.8),
                block({0, 5, 0}, {3, 1.2, 2}, 0.7), rod({-3.2, 5, 0}, {-3.2, 5.7, 0}, 0.6)}},
    {"top_hat", {rod({0, 0, 0}, {0, 0.4, 0}, 5), rod({0, 0.4, 0}, {0, 1.8, 0}, 2.9),
                 cone({0, 1.8, 0}, {0, 7, 0}, 2.7, 3.1)}},
    {"ice_cream", {cone({0, 0, 0}, {0, 6, 0}, 0, 2), ball({0, 7.2, 0}, {2.2, 2, 2.2}),
                   ball({0, 9.7, 0}, {0.7, 0.7, 0.7})}},
    {"fir_tree", {rod({0, 0, 0}, {0, 2.6, 0}, 0.7), cone({0, 2.6, 0}, {0, 7, 0}, 3.8, 0.8),
                  cone({0, 6, 0}, {0, 10.5, 0}, 2.7, 0)}},
    {"television", {block({0, 0, 0}, {8, 6, 4}), block({0, 0.8, 2.05}, {6.2, 4.4, 0.1}),
                    rod({0, 5.8, 0}, {-2.5, 10, 0}, 0.14), rod({0.4, 5.8, 0}, {2.9, 10, 0}, 0.14)}},
    {"locomotive", with_four({rod({-1.5, 2.4, 0}, {5, 2.4, 0}, 1.6), block({-3.2, 0.6, 0}, {3.4, 5.4, 3.5}),
                              cone({3.4, 3.6, 0}, {3.4, 6.4, 0}, 0.5, 1)}, wheel(1.3), 3, 2.05)},
    {"sofa", {block({0, 0, 0.5}, {8, 2.2, 3.6}), block({0, 0, -1.9}, {7.8, 5.2, 1.2}),
              block({-4.6, 0, 0}, {1.2, 3.6, 5}), block({4.6, 0, 0}, {1.2, 3.6, 5})}},
    {"watering_can", {rod({0, 0, 0}, {0, 5.5, 0}, 2.4), cone({1.8, 1, 0}, {5.6, 5, 0}, 0.6, 0.35),
                      cone({5.6, 5, 0}, {6.4, 5.85, 0}, 0.45, 1), arch({-2.4, 2.9, 0}, 1.9, 0.3, 70, 290)}},
    {"saucepan", {rod({0, 0, 0}, {0, 3.2, 0}, 3), rod({2.8, 2.4, 0}, {8.5, 3.2, 0}, 0.4),
                  cone({0, 3.2, 0}, {0, 4, 0}, 3.2, 0.6), ball({0, 4.4, 0}, {0.6, 0.55, 0.6})}},
    {"suitcase", {block({0, 0, 0}, {10, 6.5, 2.6}), arch({0, 6.5, 0}, 1.7, 0.35, -15, 195),
                  block({-3, 5, 1.4}, {1.2, 1, 0.2}), block({3, 5, 1.4}, {1.2, 1, 0.2})}},
    {"padlock", {block({0, 0, 0}, {6.5, 5.5, 2.4}), arch({0, 6.4, 0}, 2.3, 0.5, -45, 225),
                 rod({0, 2.7, 1.2}, {0, 2.7, 1.5}, 0.9)}},
    {"teapot", {ball({0, 3, 0}, {3.6, 3, 3.6}), cone({2.6, 2.2, 0}, {6, 5.4, 0}, 1, 0.4),
                arch({-3.6, 3.2, 0}, 1.8, 0.35, 50, 310), ball({0, 6.5, 0}, {0.7, 0.7, 0.7})}},
    {"umbrella", {dome({0, 6, 0}, {5, 3, 5}), rod({0, 0, 0}, {0, 10, 0}, 0.2),
                  arch({-1, 0, 0}, 1, 0.3, 180, 360)}},
    {"candle", {rod({0, 1.2, 0}, {0, 7.6, 0}, 0.9), ball({0, 9, 0}, {0.55, 1.2, 0.55}),
                cone({0, 0, 0}, {0, 1.2, 0}, 2, 3), arch({3.3, 1.1, 0}, 1, 0.22, -150, 190)}},
    {"screwdriver", {rod({-5, -2, 0}, {-1, -0.4, 0}, 1), rod({-1, -0.4, 0}, {4, 1.6, 0}, 0.3),
                     cone({4, 1.6, 0}, {5.6, 2.24, 0}, 0.5, 0.1)}},
    {"bell", {cone({0, 0.6, 0}, {0, 5, 0}, 3.4, 1.7), rod({0, 5, 0}, {0, 9, 0}, 0.45),
              ball({0, 9.5, 0}, {0.9, 0.9, 0.9}), ball({0, -0.7, 0}, {0.8, 0.9, 0.8})}},
    {"car", with_four({block({0, 0, 0}, {10, 2, 4}), block({-0.5, 2, 0}, {6, 1.9, 3.7}, 0.6, 0.85)},
                      wheel(1.1), 3.1, 2.3)},
    {"cannon", {cone({-3, 0.4, 0}, {6, 3.2, 0}, 1.3, 0.8), rod({-0.8, 0, 1.4}, {-0.8, 0, 1.9}, 2.4),
                rod({-0.8, 0, -1.9}, {-0.8, 0, -1.4}, 2.4), rod({-0.8, 0, 1.9}, {-0.8, 0, 2.4}, 0.6)}},
  }};
  return all;
}
// clang-format on

cv::Matx33d view(double azimuth_deg, double elevation_deg) {
  const double a = to_radians(azimuth_deg);
  const double e = to_radians(elevation_deg);
  return cv::Matx33d(1, 0, 0, 0, std::cos(e), -std::sin(e), 0, std::sin(e), std::cos(e)) *
         cv::Matx33d(std::cos(a), 0, std::sin(a), 0, 1, 0, -std::sin(a), 0, std::cos(a));
}

}  // namespace

ObjectDrawing draw_object(int index, int seed, double turn_deg) {
  std::seed_seq seeds{seed, index};
  std::mt19937 random(seeds);
  // Not a standard distribution, whose values differ between libraries.
  const auto between = [&](double low, double high) {
    return std::lerp(low, high, static_cast<double>(random()) / std::mt19937::max());
  };
  Point3 stretch;
  for (int axis = 0; axis < 3; ++axis) stretch[axis] = between(1 - kStretch, 1 + kStretch);
  const double side = between(-1, 1) < 0 ? -1 : 1;
  const double azimuth = side * between(kAzimuths[0], kAzimuths[1]) + turn_deg;
  const double elevation = between(kElevations[0], kElevations[1]);
  const cv::Matx33d map = view(azimuth, elevation) * cv::Matx33d::diag(stretch);

  Kind kind = kinds()[index % kObjectKinds];
  for (Polyhedron& volume : kind.volumes) {
    for (Point3& p : volume.points) p = map * p;
  }
  const int round = index / kObjectKinds + 1;
  return {kind.name + (round > 1 ? fmt::format("_{}", round) : ""),
          framed(visible_lines(kind.volumes))};
}

}  // namespace jetmatch
