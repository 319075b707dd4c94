#include "jetmatch/measure/outlines.h"

namespace jetmatch {
namespace {

// cv::floodFill clears a mask of the whole image at each call, and there are thousands of pieces.
void refill(cv::Mat1i& pieces, cv::Point seed, int value) {
  const int old = pieces(seed);
  for (std::vector<cv::Point> waiting{seed}; !waiting.empty();) {
    auto [x, y] = waiting.back();
    waiting.pop_back();
    if (pieces(y, x) != old) continue;
    while (x > 0 && pieces(y, x - 1) == old) --x;
    for (const int first = x; x < pieces.cols && pieces(y, x) == old; ++x) {
      pieces(y, x) = value;
      for (const int beside : {y - 1, y + 1}) {
        if (beside < 0 || beside == pieces.rows || pieces(beside, x) != old) continue;
        if (x == first || pieces(beside, x - 1) != old) waiting.emplace_back(x, beside);
      }
    }
  }
}

// Walks along the border that starts on the top edge of `start`, with the piece on its right hand.
// Marks each pixel whose top edge it passes.
Ring follow(const cv::Mat1i& pieces, cv::Point start, Mask& passed, const Affine2& to_image) {
  const cv::Rect bounds({}, pieces.size());
  const auto inside = [&](cv::Point p) { return bounds.contains(p) && pieces(p) == pieces(start); };
  const cv::Point east(1, 0);
  // In half pixels, so that straight stretches are found exactly.
  std::vector<cv::Point> middles;
  cv::Point pixel = start;
  cv::Point heading = east;
  do {
    const cv::Point outward(heading.y, -heading.x);
    if (heading == east) passed(pixel) = 1;
    middles.push_back(2 * pixel + cv::Point(1, 1) + outward);
    if (!inside(pixel + heading)) {
      heading = -outward;
    } else if (inside(pixel + heading + outward)) {
      pixel += heading + outward;
      heading = outward;
    } else {
      pixel += heading;
    }
  } while (pixel != start || heading != east);

  Ring ring;
  const std::size_t count = middles.size();
  for (std::size_t i = 0; i < count; ++i) {
    const cv::Point here = middles[i];
    if ((here - middles[(i + count - 1) % count]).cross(middles[(i + 1) % count] - here) != 0) {
      ring.push_back(to_image({here.x / 2.0, here.y / 2.0}));
    }
  }
  return ring;
}

}  // namespace

Outlines trace_outlines(const Overview& overview) {
  Outlines outlines;
  // Each connected piece is refilled with a negative number of its own when it is first met, which
  // is on its outline. Every border of it that is met later is a hole.
  cv::Mat1i pieces = overview.zones.clone();
  std::vector<std::pair<Zone, Polygon>> found;
  Mask passed(pieces.size(), 0);
  for (int y = 0; y < pieces.rows; ++y) {
    for (int x = 0; x < pieces.cols; ++x) {
      const int& piece = pieces(y, x);
      if (piece > 0) {
        found.emplace_back(piece, Polygon());
        refill(pieces, {x, y}, -static_cast<int>(found.size()));
      }
      if (piece == kNoZone || passed(y, x) != 0 || (y > 0 && pieces(y - 1, x) == piece)) continue;
      found[-piece - 1].second.push_back(follow(pieces, {x, y}, passed, overview.to_image));
    }
  }
  for (auto& [zone, polygon] : found) outlines[zone].push_back(std::move(polygon));
  return outlines;
}

}  // namespace jetmatch
