#pragma once

#include <opencv2/core/matx.hpp>

#include "jetmatch/placement/fit.h"
#include "jetmatch/placement/specimen.h"
#include "jetmatch/registration/smooth_match.h"

namespace jetmatch {

// How the similarity changes with a cut's depth in units and with its two slopes, to second order.
struct Landscape {
  cv::Vec3d gradient;
  // Positive at a peak.
  cv::Matx33d curvature;
};

struct RefinedFit : Fit {
  double similarity = 0;
  Landscape landscape;
};

// Moves one specimen's plane continuously to where it fits best. Depth and tilt have little
// freedom within the plane to lean on, since a flexible section fits wrong depths too.
class Refiner {
 public:
  // Serves fits of about the same rotation and scale as `like`.
  Refiner(const AtlasViews& views, const Specimen& specimen, const Fit& like);

  // Fits within the plane only.
  [[nodiscard]] RefinedFit aligned(const Fit& fit, const Constraints& known) const;
  // Climbs until the plane stops moving, for `rounds` at most.
  [[nodiscard]] RefinedFit refined(const Fit& start, const Constraints& known, int rounds) const;
  // The depth that each node would choose by itself.
  [[nodiscard]] std::vector<NodeVote> votes(const Fit& fit) const;

 private:
  struct Trial : RefinedFit {
    std::vector<float> shares;
    double moved_px = 0;
  };
  [[nodiscard]] Trial trial(const Fit& fit, const Constraints& known) const;
  [[nodiscard]] Trial settled(const Fit& fit, const Constraints& known) const;
  [[nodiscard]] Fit deeper(Fit fit, double units) const;
  [[nodiscard]] Landscape landscape(const Trial& before, const Trial& here,
                                    const Trial& after) const;

  const AtlasViews& views_;
  Affine2 frame_;
  Image presence_;
  SmoothMatcher matcher_;
};

}  // namespace jetmatch
