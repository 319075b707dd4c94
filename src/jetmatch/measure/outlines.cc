#include "jetmatch/measure/outlines.h"

#include <algorithm>

#include "jetmatch/measure/borders/borders.h"

namespace jetmatch {
namespace {

std::vector<ZoneBorder> borders_of(const Overview& overview) {
  const double step = std::max(1.0, overview.voxel_side);
  return smooth_borders(find_borders(overview.zones, step), overview.zones.size(), step);
}

std::vector<Polygon> polygons_of(std::vector<BorderSide> sides, const Affine2& to_image) {
  std::vector<Polygon> polygons = nest_rings(join_sides(std::move(sides))).polygons;
  for (Polygon& polygon : polygons) polygon = transformed(std::move(polygon), to_image);
  return polygons;
}

Outlines outlines_of(SidesByZone sides, const Affine2& to_image) {
  sides.erase(kNoZone);
  Outlines outlines;
  for (auto& [zone, own] : sides) outlines[zone] = polygons_of(std::move(own), to_image);
  return outlines;
}

Zone parent_of(Zone zone, const Ontology& ontology) {
  const RegionIndex parent = ontology[region_of(zone)].parent;
  return parent == kOutside ? kNoZone : zone_of(parent, is_right(zone));
}

}  // namespace

Outlines trace_outlines(const Overview& overview) {
  const std::vector<ZoneBorder> borders = borders_of(overview);
  return outlines_of(sides_of(borders), overview.to_image);
}

NestedOutlines trace_nested_outlines(const Overview& overview, const Ontology& ontology) {
  const std::vector<ZoneBorder> borders = borders_of(overview);
  SidesByZone whole;
  std::vector<BorderSide> rim;
  for (const ZoneBorder& border : borders) {
    // It bounds the ancestors of either zone, up to the first that holds both.
    for (Zone left = border.left, right = border.right; left != right;) {
      Zone& deeper = left > right ? left : right;
      whole[deeper].push_back({&border, left > right});
      deeper = parent_of(deeper, ontology);
    }
    if (border.left == kNoZone || border.right == kNoZone)
      rim.push_back({&border, border.right == kNoZone});
  }
  return {outlines_of(sides_of(borders), overview.to_image),
          outlines_of(std::move(whole), overview.to_image),
          polygons_of(std::move(rim), overview.to_image)};
}

}  // namespace jetmatch
