#include "jetmatch/simulate/sections.h"

#include <gmock/gmock.h>
#include "jetmatch/atlas/phantom_test.h"
#include "jetmatch/geometry/lattice.h"

namespace jetmatch {
namespace {

TEST(SimulatedSection, ShowsTheAtlasWhereItsTruthSays) {
  const Handling handling{.pixel_um = 60, .rotation_deg = 30, .stretch = 0.1, .bend_um = 150};
  const Volume<float>& reference = phantom().references[0].volume;
  const auto [pixels, truth] = simulate_section(phantom(), reference, CuttingPlane::kCoronal,
                                                cut_at(5000, {2, 4}), handling, true, 1);
  EXPECT_NEAR(cut_of(truth.plane, CuttingPlane::kCoronal, phantom().centre()).depth_um, 5000, 1e-6);
  EXPECT_TRUE(pose_of(truth.plane, CuttingPlane::kCoronal).mirrored);
  Image seen;
  Image expected;
  for (const PixelPoint p : Lattice{{0.5, 0.5}, {5, 5}, pixels.cols / 5, pixels.rows / 5}.nodes()) {
    seen.push_back(
        static_cast<float>(pixels.at<std::uint8_t>(static_cast<int>(p.y), static_cast<int>(p.x))));
    expected.push_back(cut(reference, {truth.plane(truth.unbent(p)), {}, {}}, {1, 1})(0));
  }
  EXPECT_GT(seen.dot(expected) / cv::norm(seen) / cv::norm(expected), 0.99);
}

}  // namespace

}  // namespace jetmatch
