#include "jetmatch/measure/outlines.h"

#include <gmock/gmock.h>
#include <numbers>
#include <opencv2/imgproc.hpp>

namespace jetmatch {
namespace {

cv::Mat1i enlarged(const cv::Mat1i& voxels, int zoom) {
  cv::Mat1i zones(voxels.size() * zoom);
  for (int y = 0; y < zones.rows; ++y) {
    for (int x = 0; x < zones.cols; ++x) zones(y, x) = voxels(y / zoom, x / zoom);
  }
  return zones;
}

int times_enclosed(const std::vector<Polygon>& polygons, PixelPoint p) {
  return static_cast<int>(std::ranges::count_if(
      polygons, [&](const Polygon& polygon) { return encloses(polygon, p); }));
}

TEST(Outlines, FollowTheCircleThatVoxelsStandFor) {
  constexpr double kRadius = 30;
  constexpr int kZoom = 4;
  cv::Mat1i voxels(80, 80);
  for (int y = 0; y < voxels.rows; ++y) {
    for (int x = 0; x < voxels.cols; ++x)
      voxels(y, x) = std::hypot(x - 39.8, y - 39.3) < kRadius ? 2 : kNoZone;
  }
  const Outlines outlines =
      trace_outlines({enlarged(voxels, kZoom), Affine2::scaling(1.0 / kZoom, 1.0 / kZoom), kZoom});
  const Ring& ring = outlines.at(2).at(0).at(0);
  double around = 0;
  for (std::size_t i = 0; i < ring.size(); ++i) {
    EXPECT_NEAR(length(ring[i] - PixelPoint{40.3, 39.8}), kRadius, 0.4);
    around += length(ring[i] - ring[(i + 1) % ring.size()]);
  }
  // The staircase is 27% longer.
  EXPECT_NEAR(around, 2 * std::numbers::pi * kRadius, 1.5);
  EXPECT_LT(ring.size(), 60);
}

TEST(Outlines, KeepAThinSlantingLayerInOnePiece) {
  constexpr double kVoxel = 2.7;
  cv::Mat1i zones(100, 100);
  for (int y = 0; y < zones.rows; ++y) {
    for (int x = 0; x < zones.cols; ++x) {
      const int across = cvFloor((x + 0.03 * y) / kVoxel) - cvFloor((y - 0.03 * x) / kVoxel);
      zones(y, x) = 4 + std::clamp(across, -1, 1);
    }
  }
  ASSERT_GT(cv::connectedComponents(zones == 4, cv::Mat1i(zones.size())), 3);
  EXPECT_EQ(trace_outlines({zones, {}, kVoxel}).at(4).size(), 1);
}

TEST(Outlines, TileEvenNoiseAndAddUpToTheirParents) {
  const Ontology ontology{{}, {.id = 1}, {.id = 2, .parent = 1}, {.id = 3, .parent = 2}};
  cv::RNG random(1);
  for (int trial = 0; trial < 30; ++trial) {
    cv::Mat1i voxels(random.uniform(1, 12), random.uniform(1, 12));
    random.fill(voxels, cv::RNG::UNIFORM, 1, random.uniform(3, 9));
    voxels.setTo(kNoZone, voxels == 1);
    // Steps that are said to be longer than they are make borders run into each other.
    const Overview view{enlarged(voxels, random.uniform(1, 4)), {}, random.uniform(1.0, 6.0)};
    NestedOutlines outlines = trace_nested_outlines(view, ontology);
    ASSERT_EQ(outlines.own.empty(), cv::countNonZero(voxels) == 0);
    for (int sample = 0; sample < 200; ++sample) {
      const PixelPoint p{random.uniform(-1.0, view.zones.cols + 1.0),
                         random.uniform(-1.0, view.zones.rows + 1.0)};
      std::array<int, 2> within{};
      for (Zone zone = 7; zone > 1; --zone) {
        within[zone % 2] += times_enclosed(outlines.own[zone], p);
        ASSERT_EQ(times_enclosed(outlines.whole[zone], p), within[zone % 2]);
      }
      ASSERT_EQ(times_enclosed(outlines.section, p), within[0] + within[1]);
      ASSERT_LE(within[0] + within[1], 1);
    }
  }
}

}  // namespace
}  // namespace jetmatch
