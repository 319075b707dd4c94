#pragma once

#include <map>
#include <span>
#include <vector>

#include "jetmatch/measure/outlines.h"

namespace jetmatch {

inline constexpr int kNoJunction = -1;

// The line between two zones, from one junction to the next. Exactly three borders meet at each
// junction, so those around any set of zones form rings that do not touch.
struct ZoneBorder {
  // As seen on the screen by one who walks along it.
  Zone left = kNoZone;
  Zone right = kNoZone;
  // Counted from 0. A loop has none, and its last point repeats its first.
  int from = kNoJunction;
  int to = kNoJunction;
  std::vector<PixelPoint> points;

  [[nodiscard]] bool is_loop() const { return from == kNoJunction; }
};

// Through the middles of the pixels' edges. All around `zones` lies kNoZone. A layer that is one
// voxel thick falls into beads where it runs aslant, so gaps of one `step` in a zone are closed.
[[nodiscard]] std::vector<ZoneBorder> find_borders(const cv::Mat1i& zones, double step);

// Takes out a staircase whose steps are `step` pixels long, and the points that are not needed.
// Where that would make borders cross, or strand an island, they move less.
[[nodiscard]] std::vector<ZoneBorder> smooth_borders(std::vector<ZoneBorder> borders, cv::Size size,
                                                     double step);

// One side of a border.
struct BorderSide {
  const ZoneBorder* border = nullptr;
  bool left = false;
};
using SidesByZone = std::map<Zone, std::vector<BorderSide>>;

[[nodiscard]] SidesByZone sides_of(std::span<const ZoneBorder> borders);

// All the sides of one area, as rings that have it on their right: outlines run clockwise.
[[nodiscard]] std::vector<Ring> join_sides(std::vector<BorderSide> sides);

struct Nesting {
  std::vector<Polygon> polygons;
  // The boxes of holes that lie in no outline, and of outlines that lie in another's area.
  std::vector<cv::Rect2d> strays;
};

// Gives each hole to its outline. The rings must not cross.
[[nodiscard]] Nesting nest_rings(std::vector<Ring> rings);

// Where two of the borders cross or all but touch. They lie on a picture of this size.
[[nodiscard]] std::vector<cv::Rect2d> collisions_of(std::span<const ZoneBorder> borders,
                                                    cv::Size size);

}  // namespace jetmatch
