#pragma once

#include <functional>
#include <vector>

#include "jetmatch/geometry/mapping.h"

namespace jetmatch {

// What `encloses` says, for many points of one image.
class Enclosure {
 public:
  // Quickest if `band` is about the length of an edge, in pixels.
  Enclosure(const Contours& contours, cv::Size2d image, double band);

  // False beyond the image.
  [[nodiscard]] bool holds(PixelPoint p) const;

 private:
  struct Edge {
    PixelPoint top;
    double bottom;
    double slope;
  };
  cv::Rect2d image_;
  double band_;
  // The edges that reach into each band of rows.
  std::vector<std::vector<Edge>> bands_;
};

// A place where a mesh is compared with a map, and where it may get a marker.
struct Site {
  enum class Kind : char { kInside, kOnOutline, kOutside };
  Marker marker;
  Kind kind;
};

// Sites about `step` apart all over the tissue, closer ones `inset` within its outlines, and some
// on the glass around it. All are within the image. They are scattered a little, the same way each
// time, so that no four lie on a circle.
[[nodiscard]] std::vector<Site> sites_on(const Contours& tissue, const Enclosure& enclosure,
                                         const std::function<PixelPoint(PixelPoint)>& map,
                                         cv::Size2d image, double step, double inset);

}  // namespace jetmatch
