#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "jetmatch/geometry/point.h"

namespace jetmatch {

// A place where a section shows a track.
struct TrackPoint {
  MicronPoint point;
  std::size_t section = 0;
  PixelPoint pixel;
  // How far the placement may be off there. Zero if that is not known.
  double error_um = 0;
  // Of dye: its brightness as a multiple of the tissue's, and how far it has spread to each side.
  double contrast = 1;
  double spread_um = 0;
};

struct TrackLine {
  MicronPoint origin;
  // Of unit length.
  MicronPoint direction;

  // The points must differ.
  [[nodiscard]] static TrackLine through(MicronPoint from, MicronPoint to) {
    return {from, 1 / length(to - from) * (to - from)};
  }
  [[nodiscard]] MicronPoint at(double um) const { return origin + um * direction; }
  [[nodiscard]] double along(MicronPoint p) const { return dot(p - origin, direction); }
  [[nodiscard]] double distance(MicronPoint p) const {
    return length(cross(p - origin, direction));
  }
};

// Moves `start` to the points within `reach_um` of it. The nearer and brighter count for more.
[[nodiscard]] TrackLine refit_line(const TrackLine& start, std::span<const TrackPoint> points,
                                   double reach_um);

// How well the points within `reach_um` bear a line out.
[[nodiscard]] double support_of(const TrackLine& line, std::span<const TrackPoint> points,
                                double reach_um);

[[nodiscard]] std::vector<TrackPoint> points_near(const TrackLine& line,
                                                  std::span<const TrackPoint> points,
                                                  double reach_um);

// The root mean square of their distances.
[[nodiscard]] double scatter_about(const TrackLine& line, std::span<const TrackPoint> points);

}  // namespace jetmatch
