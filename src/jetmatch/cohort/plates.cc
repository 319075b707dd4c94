#include "jetmatch/cohort/plates.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <set>

#include "jetmatch/atlas/cut.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

constexpr int kMostPlates = 12;
// Plates that lie closer than this share of the brain's length look alike.
constexpr double kLeastSpacing = 0.02;
// Depths that are tried for each plate.
constexpr int kTrials = 7;
// Across the brain. A plate is printed some 45 mm wide.
constexpr double kPixels = 420;

class PlateCutter {
 public:
  explicit PlateCutter(const GroupsResult& result)
      : atlas_(result.atlas->atlas), holders_(holders_in(result.regions, atlas_.ontology)) {}

  [[nodiscard]] Overview at(double ap_um) const {
    const MicronPoint extent = atlas_.brain.high - atlas_.brain.low;
    const double pixel = extent.ml / kPixels;
    const Plane plane{
        {ap_um, atlas_.brain.low.dv, atlas_.brain.low.ml}, {0, 0, pixel}, {0, pixel, 0}};
    const LabelImage labels =
        cut(atlas_.labels, plane, {cvCeil(extent.ml / pixel), cvCeil(extent.dv / pixel)});
    Overview overview{cv::Mat1i(labels.size(), kNoZone), Affine2::scaling(pixel, pixel)};
    overview.voxel_side = atlas_.labels.grid.voxel_um.ml / pixel;
    for (int y = 0; y < labels.rows; ++y) {
      for (int x = 0; x < labels.cols; ++x) {
        if (labels(y, x) == kOutside) continue;
        overview.zones(y, x) = zone_of(static_cast<RegionIndex>(holders_[labels(y, x)] + 1),
                                       plane({x + 0.5, 0}).ml > atlas_.midline_um);
      }
    }
    return overview;
  }

 private:
  const Atlas& atlas_;
  std::vector<std::size_t> holders_;
};

std::pair<double, double> range_of_sections(const GroupsResult& result) {
  const Bounds& brain = result.atlas->atlas.brain;
  std::vector<double> depths;
  for (const Animal& animal : result.animals) {
    if (animal.provenance.plane != CuttingPlane::kCoronal) return {brain.low.ap, brain.high.ap};
    for (const CountedSection& section : animal.provenance.sections) {
      if (is_used(section.status, result.options.doubtful))
        depths.push_back(std::clamp(section.depth_um, brain.low.ap, brain.high.ap));
    }
  }
  if (depths.empty()) return {brain.low.ap, brain.high.ap};
  return {std::ranges::min(depths), std::ranges::max(depths)};
}

// Each plate has a stretch of its own, and takes the depth in it that shows most of the regions
// that differ and that no earlier plate showed. Of equals, it takes the nearest to the middle.
std::vector<double> telling_depths(const GroupsResult& result, const PlateCutter& cutter) {
  const Bounds& brain = result.atlas->atlas.brain;
  const auto [first, last] = range_of_sections(result);
  const int count = std::clamp(
      static_cast<int>((last - first) / (kLeastSpacing * (brain.high.ap - brain.low.ap))), 1,
      kMostPlates);
  std::set<int> unseen;
  for (const auto* tests : {&result.tests, &result.side_tests}) {
    for (const RowTest& test : *tests) {
      if (test.is_discovery()) unseen.insert(static_cast<int>(result.rows[test.row].region) + 1);
    }
  }
  std::vector<double> depths;
  for (int plate = 0; plate < count; ++plate) {
    const double stretch = (last - first) / count;
    const double middle = first + (plate + 0.5) * stretch;
    double best = middle;
    std::set<int> most;
    for (int trial = 0; trial < kTrials && !unseen.empty(); ++trial) {
      const int steps = trial % 2 == 0 ? trial / 2 : -(trial + 1) / 2;
      const double depth = middle + steps * stretch / kTrials;
      std::set<int> shown;
      Zone previous = kNoZone;
      for (const Overview overview = cutter.at(depth); const Zone zone : overview.zones) {
        if (zone != std::exchange(previous, zone) && unseen.contains(region_of(zone)))
          shown.insert(region_of(zone));
      }
      if (shown.size() > most.size()) std::tie(best, most) = std::pair(depth, shown);
    }
    for (const int region : most) unseen.erase(region);
    depths.push_back(best);
  }
  return depths;
}

std::map<Zone, PixelPoint> middles_of(const Overview& overview) {
  const cv::Mat1i& zones = overview.zones;
  Mask inner(zones.size(), 0);
  for (int y = 1; y + 1 < zones.rows; ++y) {
    for (int x = 1; x + 1 < zones.cols; ++x)
      inner(y, x) = zones(y, x) == zones(y, x + 1) && zones(y, x) == zones(y + 1, x) ? 1 : 0;
  }
  cv::Mat1f depths;
  cv::distanceTransform(inner, depths, cv::DIST_L2, cv::DIST_MASK_3);
  std::map<Zone, float> deepest;
  std::map<Zone, PixelPoint> middles;
  for (int y = 0; y < zones.rows; ++y) {
    for (int x = 0; x < zones.cols; ++x) {
      float& depth = deepest.try_emplace(zones(y, x), -1).first->second;
      if (depths(y, x) <= depth) continue;
      depth = depths(y, x);
      middles[zones(y, x)] = overview.to_image({x + 0.5, y + 0.5});
    }
  }
  return middles;
}

}  // namespace

std::vector<AtlasPlate> plates_of(const GroupsResult& result, Run& run) {
  const PlateCutter cutter(result);
  std::vector<double> depths;
  for (const std::string& given : result.options.plates_um) depths.push_back(*parse_number(given));
  if (depths.empty()) depths = telling_depths(result, cutter);
  std::vector<AtlasPlate> plates(depths.size());
  run.for_each(plates.size(), [&](std::size_t i) {
    const Overview overview = cutter.at(depths[i]);
    plates[i] = {depths[i], trace_outlines(overview), middles_of(overview)};
  });
  return plates;
}

}  // namespace jetmatch
