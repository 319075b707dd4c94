#include "jetmatch/study/placement.h"

namespace jetmatch {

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
  for (auto& outline : placement.tissue) {
    for (PixelPoint& point : outline) point = scale(point);
  }
  for (cv::Rect2d& box : placement.damage) {
    box = {box.x * scale.a11, box.y * scale.a22, box.width * scale.a11, box.height * scale.a22};
  }
  return placement;
}

}  // namespace jetmatch
