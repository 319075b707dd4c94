#include "jetmatch/placement/fit.h"

namespace jetmatch {
namespace {

// Costs are in similarity. A wrong depth typically loses 0.05.
constexpr double kDistortionCost = 0.06;
constexpr double kHalfCostDistortion = 0.45;
// Tilts this large cost little, or they would be found too small.
constexpr double kUsualSidewaysDeg = 7.5;
constexpr double kUsualNoddingDeg = 10;
constexpr double kUsualTiltCost = 0.004;
// For differing from the rest of the series.
constexpr double kOddRotationCost = 0.03;
constexpr double kOddExtentCost = 0.05;
// Halves are rarer than whole sections.
constexpr double kHalfCost = 0.005;
// For each factor e by which a plane is too small.
constexpr double kSmallnessCost = 0.12;

// Rises as x² at first and never reaches 1.
double saturating(double x) { return x * x / (1 + x * x); }

}  // namespace

bool Constraints::allows(Hemisphere with_extent, bool with_mirror) const {
  if (extent && with_extent != *extent) return false;
  if (side && with_extent != Hemisphere::kWhole) return with_extent == *side;
  return mirrored.value_or(with_mirror) == with_mirror;
}

double log_scale_of(const Plane& plane) {
  return std::log(length(cross(plane.right, plane.down))) / 2;
}

Stance stance_of(const Fit& fit, const AtlasViews& views) {
  const Plane& plane = fit.plane;
  const double area = length(cross(plane.right, plane.down));
  const double stretch = (dot(plane.right, plane.right) + dot(plane.down, plane.down)) / (2 * area);
  return {log_scale_of(plane), std::acosh(std::max(1.0, stretch)), tilt_of(views.cut_of(plane)),
          pose_of(plane, views.cutting()).rotation_deg, fit.extent};
}

double distortion_cost(double distortion) {
  return kDistortionCost * saturating(distortion / kHalfCostDistortion);
}

double scale_cost(double log_scale, const Constraints& known) {
  if (!known.log_scale) return 0;
  return known.log_scale->strength *
         saturating((log_scale - known.log_scale->value) / (3 * known.log_scale->sd));
}

double tilt_cost(Tilt tilt, const Constraints& known) {
  const double ml = known.tilt_ml_deg ? 0 : tilt.ml_deg / kUsualSidewaysDeg;
  const double dv = known.tilt_dv_deg ? 0 : tilt.dv_deg / kUsualNoddingDeg;
  return kUsualTiltCost * (ml * ml + dv * dv);
}

double rotation_cost(double rotation_deg, const Constraints& known) {
  if (!known.usual_rotation_deg) return 0;
  return kOddRotationCost * saturating(degrees_apart(rotation_deg, *known.usual_rotation_deg) / 45);
}

double extent_cost(Hemisphere extent, const Constraints& known) {
  const bool half = extent != Hemisphere::kWhole;
  if (known.usually_half) return half == *known.usually_half ? 0 : kOddExtentCost;
  return half && !known.side ? kHalfCost : 0;
}

double smallness_cost(double log_pixel, const AtlasViews& views) {
  // The frame of a pair of olfactory bulbs has pixels of about this many units.
  constexpr double kSmallPixelUnits = 0.33;
  return kSmallnessCost * std::max(0.0, std::log(kSmallPixelUnits * views.unit_um()) - log_pixel);
}

double cost_of(const Stance& stance, const Constraints& known) {
  return distortion_cost(stance.distortion) + scale_cost(stance.log_scale, known) +
         tilt_cost(stance.tilt, known) + rotation_cost(stance.rotation_deg, known) +
         extent_cost(stance.extent, known);
}

double degrees_apart(double a, double b) { return std::abs(std::remainder(a - b, 360)); }

}  // namespace jetmatch
