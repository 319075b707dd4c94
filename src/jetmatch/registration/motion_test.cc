#include "jetmatch/registration/motion.h"

#include <gmock/gmock.h>
#include <cmath>
#include <opencv2/core.hpp>
#include <vector>
#include "jetmatch/registration/elastic.h"

namespace jetmatch {
namespace {

TEST(Motion, ShapesAndMapsAreInverses) {
  cv::RNG random(3);
  for (int trial = 0; trial < 200; ++trial) {
    const Shape shape = {random.uniform(-3., 3.), random.uniform(-1., 1.),
                         random.uniform(-0.5, 0.5), random.uniform(-0.5, 0.5)};
    const Affine2 map = map_of(shape, {7, -2});
    EXPECT_LT(length(map({7, -2}) - PixelPoint{7, -2}), 1e-9);
    for (const Affine2& either_face : {map, map * Affine2::scaling(-1, 1)}) {
      for (int term = 0; term < 4; ++term)
        ASSERT_NEAR(shape_of(either_face)[term], shape[term], 1e-9);
    }
  }
}

// Each node sees a straight edge, and so only one component of its shift. A fifth are wrong.
template <class Map>
std::vector<NodeFlow> edge_flow(const Lattice& lattice, const Map& map) {
  cv::RNG random(4);
  std::vector<NodeFlow> flow;
  for (const PixelPoint p : lattice.nodes()) {
    const PixelPoint n = Affine2::rotation(random.uniform(0., 7.)).linear({1, 0});
    const double seen =
        dot(map(p) - p, n) + (random.uniform(0, 5) == 0 ? random.uniform(3., 6.) : 0);
    flow.push_back({p, p + seen * n, {n.x * n.x, n.x * n.y, n.y * n.y}});
  }
  return flow;
}

TEST(Motion, IsFoundFromEdgesDespiteOutliers) {
  const Lattice lattice = Lattice::covering({120, 100}, 6);
  const Affine2 map = Affine2::translation({1.5, -1}) * map_of({0.03, 0.02, -0.01, 0.02}, {60, 50});
  const Motion motion = fit_motion(edge_flow(lattice, map), {}, Model::kAffine, {0.5});
  for (const PixelPoint p : lattice.nodes()) ASSERT_LT(length(motion.map(p) - map(p)), 0.1);
  EXPECT_NEAR(fit_motion(edge_flow(lattice, map), {}, Model::kRigid, {0.5}).map.determinant(), 1,
              1e-9);
  EXPECT_TRUE(std::isinf(fit_motion({}, {}, Model::kRigid, {}).error));
}

TEST(Bend, IsFoundFromEdgesDespiteOutliers) {
  const Lattice lattice = Lattice::covering({160, 160}, 4);
  const auto map = [](PixelPoint p) {
    return p + PixelPoint{2 * std::sin(p.y / 25), std::cos(p.x / 30)};
  };
  const Bend bend =
      fit_elastic({lattice, {}}, edge_flow(lattice, map), {.stretching = 0.5, .bending = 2}).bend;
  double missed = 0;
  for (const PixelPoint p : lattice.nodes()) {
    missed += length(bend(p) - map(p)) / lattice.size();
    ASSERT_LT(length(bend.inverse(bend(p)) - p), 1e-3);
  }
  EXPECT_LT(missed, 0.35);
}

}  // namespace

}  // namespace jetmatch
