#include "jetmatch/measure/propagate.h"

#include <algorithm>
#include <map>
#include <opencv2/core/matx.hpp>

namespace jetmatch {
namespace {

// The centre, the directions of the two edges, and the size of a pixel along each.
using Pose11 = cv::Vec<double, 11>;

MicronPoint unit(MicronPoint v) { return (1 / length(v)) * v; }

Pose11 pose_of(const SliceFrame& slice) {
  const Plane& plane = *slice.plane;
  const std::array parts{plane(0.5 * slice.size), unit(plane.right), unit(plane.down)};
  Pose11 pose;
  for (int i = 0; i < 9; ++i) pose[i] = parts[i / 3][i % 3];
  pose[9] = length(plane.right);
  pose[10] = length(plane.down);
  return pose;
}

std::optional<Plane> plane_of(const Pose11& pose, PixelPoint size) {
  const auto part = [&](int i) { return MicronPoint{pose[i], pose[i + 1], pose[i + 2]}; };
  const MicronPoint across = unit(part(3));
  const MicronPoint down = unit(part(6) - dot(part(6), across) * across);
  if (!std::isfinite(length(down)) || pose[9] <= 0 || pose[10] <= 0) return std::nullopt;
  return Plane{part(0), pose[9] * across, pose[10] * down} * Affine2::translation(-0.5 * size);
}

Pose11 on_line(const std::map<double, Pose11>& known, double nr) {
  const auto count = static_cast<double>(known.size());
  double mean = 0;
  for (const auto& [at, pose] : known) mean += at / count;
  double spread = 0;
  for (const auto& [at, pose] : known) spread += (at - mean) * (at - mean);
  Pose11 result;
  for (const auto& [at, pose] : known)
    result += pose * (1 / count + (at - mean) * (nr - mean) / spread);
  return result;
}

}  // namespace

void propagate(std::span<SliceFrame> slices) {
  std::map<double, Pose11> anchored;
  for (const SliceFrame& slice : slices) {
    if (slice.plane) anchored[slice.nr] = pose_of(slice);
  }
  if (anchored.size() < 2) return;
  std::map<double, Pose11> known = anchored;
  const auto [first, last] = std::ranges::minmax(slices, {}, &SliceFrame::nr);
  for (const double nr : {first.nr, last.nr}) known.try_emplace(nr, on_line(anchored, nr));

  for (SliceFrame& slice : slices) {
    if (slice.plane) continue;
    const auto after = std::next(known.begin())->first >= slice.nr ? std::next(known.begin())
                                                                   : known.lower_bound(slice.nr);
    const auto before = std::prev(after);
    const double t = (slice.nr - before->first) / (after->first - before->first);
    slice.plane = plane_of(before->second * (1 - t) + after->second * t, slice.size);
  }
}

}  // namespace jetmatch
