#include "jetmatch/study/placement.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/image/enclosure.h"

namespace jetmatch {

std::optional<double> ErrorMap::at(PixelPoint p) const {
  if (um.empty()) return std::nullopt;
  const double x = std::clamp((p.x - area.x) / area.width * um.cols - 0.5, 0.0, um.cols - 1.0);
  const double y = std::clamp((p.y - area.y) / area.height * um.rows - 0.5, 0.0, um.rows - 1.0);
  const auto along = [&](int row) {
    return std::lerp(um(row, cvFloor(x)), um(row, cvCeil(x)), x - cvFloor(x));
  };
  return std::lerp(along(cvFloor(y)), along(cvCeil(y)), y - cvFloor(y));
}

Placement resized(Placement placement, cv::Size2d from, cv::Size2d to) {
  if (from == to || !placement.placed()) return placement;
  const Affine2 scale = Affine2::scaling(to.width / from.width, to.height / from.height);
  placement.mapping = placement.mapping.resized(from, to);
  placement.plane = placement.plane * scale.inverse();
  for (Candidate& candidate : placement.candidates)
    candidate.plane = candidate.plane * scale.inverse();
  for (NodeVote& vote : placement.votes) {
    vote.x *= static_cast<float>(scale.a11);
    vote.y *= static_cast<float>(scale.a22);
  }
  placement.tissue = transformed(std::move(placement.tissue), scale);
  placement.unmatched = transformed(std::move(placement.unmatched), scale);
  placement.error.area = mapped_box(placement.error.area, scale);
  return placement;
}

Hemisphere opposite(Hemisphere side) {
  if (side == Hemisphere::kWhole) return side;
  return side == Hemisphere::kLeft ? Hemisphere::kRight : Hemisphere::kLeft;
}

}  // namespace jetmatch
