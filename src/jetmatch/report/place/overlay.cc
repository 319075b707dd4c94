#include "jetmatch/report/place/overlay.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>

#include "jetmatch/atlas/cut.h"
#include "jetmatch/io/image_file.h"

#include "jetmatch/measure/section_map.h"

namespace jetmatch {
namespace {

constexpr double kPixelsPerVoxel = 1.5;
constexpr int kSideViewWidth = 400;
// How far from the middle the side view is cut, as a share of the brain's width. The midline itself
// is mostly fissure and ventricle.
constexpr double kOffMiddle = 0.09;

void append_number(std::string& bytes, std::size_t value) {
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  bytes += static_cast<char>(value);
}

}  // namespace

Overlay overlay_of(const Atlas& atlas, const Plane& plane, const Mapping& mapping, cv::Size box,
                   int longest_side) {
  // Pixels finer than the voxels would only trace their corners.
  const MicronPoint voxel = atlas.labels.grid.voxel_um;
  const double voxels_per_pixel =
      std::max(length(plane.right), length(plane.down)) / std::min({voxel.ap, voxel.dv, voxel.ml});
  const double scale = std::min(1.0 * longest_side / std::max(box.width, box.height),
                                kPixelsPerVoxel * voxels_per_pixel);
  Overlay overlay{{cvCeil(box.width * scale), cvCeil(box.height * scale)}};
  const Affine2 to_box = Affine2::scaling(1.0 * box.width / overlay.size.width,
                                          1.0 * box.height / overlay.size.height);
  const Placement everywhere{.plane = plane, .mapping = mapping};
  cv::Mat1i zones(overlay.size, kNoZone);
  SectionMap(atlas, everywhere, box, {}).paint(zones, to_box);
  LabelImage image(overlay.size);
  std::transform(zones[0], zones[0] + zones.total(), image[0], region_of);
  const RegionIndex* const end = image[0] + image.total();
  for (const RegionIndex* run = image[0]; run != end;) {
    const RegionIndex* next = std::find_if(run, end, [&](RegionIndex r) { return r != *run; });
    const std::size_t place = std::ranges::find(overlay.regions, *run) - overlay.regions.begin();
    if (place == overlay.regions.size()) overlay.regions.push_back(*run);
    append_number(overlay.runs, next - run);
    append_number(overlay.runs, place);
    run = next;
  }
  return overlay;
}

SideView side_view_of(const Atlas& atlas, CuttingPlane cutting) {
  const View view = view_of(cutting);
  const auto extent = [&](MicronPoint axis) { return std::abs(dot(atlas.extent_um, axis)); };
  const cv::Rect2d area(0, -extent(view.down) / 2, extent(view.deeper), extent(view.down));
  const double step = std::max(area.width, area.height) / kSideViewWidth;
  const MicronPoint corner = atlas.centre() - area.width / 2 * view.deeper + area.y * view.down +
                             kOffMiddle * extent(view.right) * view.right;
  const Image image =
      cut(atlas.references.front().volume, {corner, step * view.deeper, step * view.down},
          {cvCeil(area.width / step), cvCeil(area.height / step)});
  // References have a median of 1, which this makes a middle grey.
  cv::Mat bytes;
  image.convertTo(bytes, CV_8U, 110);
  return {encode_jpeg(bytes), area};
}

}  // namespace jetmatch
