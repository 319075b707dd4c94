#include "jetmatch/placement/description.h"

#include <gtest/gtest.h>

#include <numeric>
#include <opencv2/core.hpp>

#include "jetmatch/base/targets_test.h"

#include "jetmatch/placement/product.h"

namespace jetmatch {
namespace {

Matrix random_matrix(int rows, int columns, int seed) {
  Matrix matrix(rows, columns);
  cv::RNG(seed).fill(matrix, cv::RNG::UNIFORM, 0, 1);
  return matrix;
}

TEST(Product, MultipliesAsOpenCvDoes) {
  on_every_target([] {
    const Matrix a = random_matrix(15, 37, 1);
    const Matrix b = random_matrix(37, 48, 2);
    EXPECT_LT(cv::norm(product(a, b), Matrix(a * b), cv::NORM_INF), 1e-4);
  });
}

TEST(Sketch, TurnsAndMirrorsAsItsPictureDoes) {
  Image shape(120, 120, 0.0F);
  blurred(random_matrix(50, 70, 5), 1.5).copyTo(shape({25, 35, 70, 50}));
  const Spread spread = spread_of(shape > 0);
  const auto sketch = [&](double degrees, bool mirror) {
    const Affine2 frame = frame_on(spread, to_radians(degrees), mirror);
    const Image framed = warped(shape, frame, {kFrameSide, kFrameSide});
    return sketch_of(jets_of(node_transform(), {&framed, 1}));
  };
  const auto cosine = [](const Sketch& a, const Sketch& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  EXPECT_GT(cosine(turned(sketch(20, false)), sketch(110, false)), 0.999);
  EXPECT_GT(cosine(mirrored(sketch(20, false)), sketch(20, true)), 0.999);
  EXPECT_LT(cosine(sketch(20, false), sketch(20, true)), 0.95);
}

}  // namespace
}  // namespace jetmatch
