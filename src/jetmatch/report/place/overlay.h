#pragma once

#include <string>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/study/placement.h"
#include "jetmatch/study/section.h"

namespace jetmatch {

// The atlas's regions over a section's box, compact enough for a page.
struct Overlay {
  cv::Size size;
  // The regions that occur.
  std::vector<RegionIndex> regions;
  // Pairs of a run's length and its place in `regions`, over the rows end to end. Each number is
  // seven bits to a byte, lowest first, with the top bit set while more follow.
  std::string runs;
};

// They are drawn off the tissue too, where they show what is missing or misplaced.
[[nodiscard]] Overlay overlay_of(const Atlas& atlas, const Plane& plane, const Mapping& mapping,
                                 cv::Size box, int longest_side);

// The brain seen along the sections, so that each is a line: depth grows to the right, and
// the sections' own "down" is down.
struct SideView {
  std::string jpeg;
  // The microns that it covers, with the vertical measured from the atlas's centre line.
  cv::Rect2d area;
};

[[nodiscard]] SideView side_view_of(const Atlas& atlas, CuttingPlane cutting);

}  // namespace jetmatch
