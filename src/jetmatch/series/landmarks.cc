#include "jetmatch/series/landmarks.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>
#include <optional>

namespace jetmatch {
namespace {

// How well a person knows a depth, in units, and how far a section's slope strays from its series'.
constexpr double kLandmarkSdUnits = 1;
constexpr double kSlopeSd = 0.03;
// Depths are searched this far from the landmarks', in units, while the tilt is unknown.
constexpr double kReachUnits = 10;
// The other face must fit the landmarks better by this many units.
constexpr double kOtherFaceUnits = 5;

// By least squares, with the slopes drawn towards those of `tilt`, or held where `given` has them.
Cut cut_through(std::span<const Landmark> landmarks, Tilt tilt, const Constraints& given,
                const AtlasViews& views) {
  const View view = view_of(views.cutting());
  const Cut expected = cut_at(0, tilt);
  const auto firmness = [&](const std::optional<double>& held) {
    return held ? 1e12 : std::pow(kLandmarkSdUnits / kSlopeSd, 2);
  };
  cv::Matx33d normal =
      cv::Matx33d::diag({0, firmness(given.tilt_ml_deg), firmness(given.tilt_dv_deg)});
  cv::Vec3d pull = normal * cv::Vec3d(0, expected.slope_right, expected.slope_down);
  for (const Landmark& landmark : landmarks) {
    const MicronPoint at = 1 / views.unit_um() * (landmark.point - views.atlas().centre());
    const cv::Vec3d lever(1, dot(at, view.right), dot(at, view.down));
    normal += lever * lever.t();
    pull += dot(landmark.point, view.deeper) / views.unit_um() * lever;
  }
  const cv::Vec3d cut = normal.solve(pull, cv::DECOMP_CHOLESKY);
  return {std::clamp(cut[0] * views.unit_um(), views.depths().first_um, views.depths().last_um),
          cut[1], cut[2]};
}

double mean_miss_um(const Member& member, const Plane& plane) {
  double sum = 0;
  for (const auto& [pixel, point] : member.landmarks)
    sum += length(plane(member.pieces()(pixel)) - point);
  return sum / static_cast<double>(member.landmarks.size());
}

}  // namespace

void hold_to_landmarks(const Placer& placer, const Constraints& given, Member& member) {
  if (member.landmarks.empty()) return;
  const AtlasViews& views = placer.views;
  Constraints& known = member.known;
  Constraints near = known;
  if (!member.depth_is_held()) {
    const double depth_um =
        cut_through(member.landmarks, known.imposed_on({}), given, views).depth_um;
    const double reach_um = kReachUnits * views.unit_um();
    near.depths = {std::max(depth_um - reach_um, views.depths().first_um),
                   std::min(depth_um + reach_um, views.depths().last_um)};
  }
  const Location location = locate(placer.album, views, *member.specimen, near);
  if (location.fits.empty()) return;
  const Plane& plane = location.fits.front().plane;
  const double gain_um = mean_miss_um(member, plane) - mean_miss_um(member, views.reflected(plane));
  if (!member.face_is_given && std::abs(gain_um) > kOtherFaceUnits * views.unit_um()) {
    known.mirrored = pose_of(plane, views.cutting()).mirrored != (gain_um > 0);
    known.side.reset();
    member.face_is_given = true;
    member.side_source = SideSource::kUser;
  }
  const Cut cut =
      cut_through(member.landmarks, known.imposed_on(tilt_of(views.cut_of(plane))), given, views);
  if (!member.depth_is_held()) known.depths = {cut.depth_um, cut.depth_um};
  known.tilt_ml_deg = given.imposed_on(tilt_of(cut)).ml_deg;
  known.tilt_dv_deg = given.imposed_on(tilt_of(cut)).dv_deg;
}

double worst_miss_um(const Member& member, const Placement& placement) {
  const cv::Size full = member.specimen->full_size();
  const Affine2 to_box =
      Affine2::scaling(1.0 * member.box.width / full.width, 1.0 * member.box.height / full.height);
  double worst = 0;
  for (const auto& [pixel, point] : member.landmarks)
    worst = std::max(worst, length(placement.plane(placement.mapping(to_box(pixel))) - point));
  return worst;
}

}  // namespace jetmatch
