#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <opencv2/core/types.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/geometry/mapping.h"
#include "jetmatch/geometry/plane.h"

namespace jetmatch {

// The series files of QuickNII, VisuAlign, QCAlign, WebAlign and DeepSlice.

struct SeriesSlice {
  std::string filename;
  std::optional<int> nr;
  // The pixel frame of the markers, which is often not the size of the image on disk.
  double width = 0;
  double height = 0;
  // In QuickNII's voxels: the top-left corner, the top edge and the left edge.
  std::optional<std::array<double, 9>> anchoring;
  std::vector<Marker> markers;
  // What QCAlign marks as damaged, in the same frame.
  Contours damage;
};

struct SeriesFile {
  std::string name;
  // The atlas, always with ".cutlas", and its size in voxels. Either may be unstated.
  std::string target;
  std::optional<std::array<int, 3>> target_size;
  std::vector<SeriesSlice> slices;
  // False for XML, so that a slice without markers there has not been straightened.
  bool holds_markers = true;
};

// JSON or XML, by content. Throws std::runtime_error naming the file, and the slice if it is one's
// fault. An anchored slice is sure to have a size and to span a plane.
[[nodiscard]] SeriesFile read_series(const std::filesystem::path& path);
[[nodiscard]] SeriesFile parse_series(std::string_view bytes, const std::string& name);

[[nodiscard]] std::string to_json(const SeriesFile& series);
// The same a slice at a time. `finish` may add to a copy of each just before it is written.
void write_json(const SeriesFile& series, const std::function<void(std::string_view)>& write,
                const std::function<void(SeriesSlice&)>& finish = {});

// Pixel p of an anchored slice's frame shows the atlas point plane_of(p) after mesh_of(p).
[[nodiscard]] Plane plane_of(const SeriesSlice& slice, const QuickNiiSpace& space);
[[nodiscard]] Mesh mesh_of(const SeriesSlice& slice);

// Sets the anchoring and markers of a slice that has its size. `plane` and `stored` are in the
// pixels of a box of `box_size`, which `to_box` maps the slice's pixels to by scale and shift.
// VisuAlign discards shear, so the anchoring has none and the markers carry it. They mean what
// `stored` does on `tissue`, or on all of the box if that is empty, and add no folds.
void anchor(SeriesSlice& slice, const Plane& plane, const Mapping& stored, const Affine2& to_box,
            PixelPoint box_size, const QuickNiiSpace& space, const Contours& tissue = {});

}  // namespace jetmatch
