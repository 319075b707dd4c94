#include "jetmatch/shapes/shape_match.h"

#include <gtest/gtest.h>
#include "jetmatch/registration/random_walk_test.h"

namespace jetmatch {
namespace {

// The cosine part of thin lines makes a far rougher landscape than magnitudes do.
TEST(ShapeMatch, CostsNoMoreThanTheRandomWalkOnLineDrawings) {
  const auto lines = [](int seed) {
    Image image(128, 128, 0.0F);
    cv::RNG random(seed);
    const auto point = [&] { return cv::Point{random.uniform(15, 113), random.uniform(15, 113)}; };
    for (int i = 0; i < 6; ++i) {
      const cv::Point from = point();
      cv::line(image, from, point(), 255);
    }
    return image;
  };
  ModelOptions changes{.preset = Preset::kKalocsai};
  changes.search = 0;
  changes.blank_nodes = BlankNodes::kAgree;
  const ShapeModel model = resolve(changes);
  const ShapeEncoder encoder(model);
  const ElasticOptions options{
      .stiffness = model.stiffness, .strain = model.strain, .reach = model.node_reach * model.size};
  for (int seed = 1; seed <= 6; ++seed) {
    const Graph stored = encoder.describe(lines(seed)).graph;
    for (const Image& image : {remapped(lines(seed), bend), lines(seed + 100)}) {
      const Description probe = encoder.describe(image);
      EXPECT_LE(-stored.size() * match_shape(stored, probe, model).score,
                random_walk_cost(stored, probe.field, options, seed))
          << "seed " << seed;
    }
  }
}

}  // namespace

}  // namespace jetmatch
