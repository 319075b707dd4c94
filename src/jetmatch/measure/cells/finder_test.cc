#include "jetmatch/measure/cells/finder.h"

#include <gtest/gtest.h>

#include <opencv2/imgproc.hpp>

#include "jetmatch/measure/cells/band_pass.h"
#include "jetmatch/measure/cells/objects.h"

namespace jetmatch {
namespace {

Image noise(cv::Size size, int seed) {
  Image image(size);
  cv::RNG(seed).fill(image, cv::RNG::NORMAL, 100, 5);
  return image;
}

TEST(Reduction, AveragesAreasWhateverTheTiles) {
  const Image image = noise({333, 217}, 1);
  for (const cv::Size size : {cv::Size(333, 217), {140, 100}, {31, 9}}) {
    const Reduction reduction(image.size(), size);
    Image sums = Image::zeros(size);
    for (const cv::Rect& tile : {cv::Rect(0, 0, 100, 217), {100, 0, 233, 50}, {100, 50, 233, 167}})
      reduction.add(image(tile), tile.tl(), sums, {});
    Image expected;
    cv::resize(image, expected, size, 0, 0, cv::INTER_AREA);
    EXPECT_LT(cv::norm(sums, expected, cv::NORM_INF), 0.02) << size;
  }
}

TEST(BandPass, EqualsPlainFilters) {
  const Image image = noise({151, 40}, 2);
  const auto within = [&](int reach) {
    return cv::Rect(reach, reach, image.cols - 2 * reach, image.rows - 2 * reach);
  };
  Image narrow;
  Image wide;
  cv::GaussianBlur(image, narrow, {9, 9}, 1.25);
  cv::GaussianBlur(image, wide, {13, 13}, 1.8);
  EXPECT_LT(cv::norm(band_passed(image), Image(narrow - wide)(within(6)), cv::NORM_INF), 1e-3);
  cv::erode(image, narrow, Mask::ones(7, 7));
  cv::dilate(image, wide, Mask::ones(3, 3));
  EXPECT_EQ(cv::norm(darkest_within(image, 3), narrow(within(3)), cv::NORM_INF), 0);
  EXPECT_EQ(cv::norm(brightest_within(image, 1), wide(within(1)), cv::NORM_INF), 0);
}

auto facts_of(const std::vector<FoundCell>& cells) {
  std::vector<std::array<double, 5>> facts;
  for (const FoundCell& c : cells)
    facts.push_back({c.centre.x, c.centre.y, c.diameter_px, c.score, c.intensity});
  return facts;
}

TEST(CellFinder, AnyAreaAndThresholdGiveExactlyTheCellsOfTheWhole) {
  jetmatch::Run run;
  cv::RNG random(3);
  Image image = noise({4400, 1200}, 3);
  for (int i = 0; i < 4000; ++i) {
    cv::circle(image, {random.uniform(0, image.cols), random.uniform(0, image.rows)},
               random.uniform(3, 9), random.uniform(105, 200), cv::FILLED);
  }
  const Pyramid pixels(image.size(), [&](const cv::Rect& box, int) { return Image(image(box)); });
  for (const double diameter : {9.3, 14.0}) {
    const CellFinder finder(pixels, diameter, 1, run);
    const std::vector<FoundCell> all = finder.find({{}, image.size()}, 3, run);
    ASSERT_GT(all.size(), 2000);
    for (int i = 0; i < 25; ++i) {
      const cv::Rect area(random.uniform(-100, image.cols), random.uniform(-100, image.rows),
                          random.uniform(1, 900), random.uniform(1, 500));
      const double threshold = random.uniform(3.0, 30.0);
      std::vector<FoundCell> expected = all;
      std::erase_if(expected, [&](const FoundCell& c) {
        return c.score < threshold || !cv::Rect2d(area).contains({c.centre.x, c.centre.y});
      });
      EXPECT_EQ(facts_of(finder.find(area, threshold, run)), facts_of(expected)) << area;
    }
  }
}

TEST(ObjectTracer, FindsTheConnectedComponents) {
  const Mask mask = blurred(noise({200, 150}, 4), 1) > 100.5;
  cv::Mat ids;
  cv::Mat1i stats;
  cv::Mat1d centres;
  const int count = cv::connectedComponentsWithStats(mask, ids, stats, centres);
  ObjectTracer tracer(0);
  tracer.add(mask.rowRange(0, 70));
  tracer.add(mask.rowRange(70, 150));
  const std::vector<MaskObject> objects = tracer.objects();
  ASSERT_EQ(objects.size(), count - 1);
  for (int i = 1; i < count; ++i) {
    const auto is_same = [&](const MaskObject& object) {
      return object.area_px == stats(i, cv::CC_STAT_AREA) &&
             length(object.centre - PixelPoint{centres(i, 0) + 0.5, centres(i, 1) + 0.5}) < 1e-6;
    };
    EXPECT_EQ(std::ranges::count_if(objects, is_same), 1);
  }
}

}  // namespace
}  // namespace jetmatch
