#pragma once

#include <string>
#include <vector>

#include "jetmatch/base/run.h"
#include "jetmatch/placement/atlas_views.h"

namespace jetmatch {

// Evenly spaced depths through the brain.
struct DepthGrid {
  double first_um = 0;
  double step_um = 0;
  int count = 0;

  [[nodiscard]] double at(int index) const { return first_um + index * step_um; }
  [[nodiscard]] int nearest(double depth_um) const;
};

[[nodiscard]] DepthGrid depth_grid(const AtlasViews& views);

// One plane of the atlas in its canonical frame.
struct Page {
  // From the frame to the atlas.
  Plane frame;
  int depth_index = 0;
  Hemisphere extent = Hemisphere::kWhole;
};

// The pages that share a cutting angle.
struct Chapter {
  Tilt tilt;
  int first_page = 0;
  int end_page = 0;
};

// Sketches of an atlas at every depth, compressed so that a section is compared with all at once.
struct Album {
  std::vector<Chapter> chapters;
  std::vector<Page> pages;
  // sketch_size() rows, with a column for each principal component of the sketches.
  std::vector<float> basis;
  // A row for each page: its sketch in that basis.
  std::vector<float> coordinates;
};

// For sections with an outline.
[[nodiscard]] Album build_album(const AtlasViews& views, Run& run);
// For crops and fragments: windows of every size and position on the untilted planes.
[[nodiscard]] Album build_window_album(const AtlasViews& views, Run& run);

// Changes whenever albums built earlier from the same atlas would no longer do.
[[nodiscard]] std::string album_recipe(CuttingPlane cutting);

}  // namespace jetmatch
