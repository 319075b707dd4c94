#include "jetmatch/geometry/delaunay.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <opencv2/core.hpp>
#include <set>

namespace jetmatch {
namespace {

const cv::Size2d kImage(900, 500);

bool in_circle(PixelPoint a, PixelPoint b, PixelPoint c, PixelPoint p) {
  const auto squared = [](PixelPoint v) { return dot(v, v); };
  const double bc = squared(b - c);
  const double ac = squared(a - c);
  const double ab = squared(a - b);
  const double wa = bc * (ac + ab - bc);
  const double wb = ac * (ab + bc - ac);
  const double wc = ab * (bc + ac - ab);
  const PixelPoint centre = wa * a + wb * b + wc * c;
  return squared((wa + wb + wc) * p - centre) < squared((wa + wb + wc) * a - centre);
}

// VisuAlign's way: every cell is tried against every point.
std::set<Triangle> plain_cells(std::span<const PixelPoint> points) {
  std::set<Triangle> cells{{0, 1, 2}, {1, 2, 3}};
  for (int next = 4; next < std::ssize(points); ++next) {
    const PixelPoint p = points[next];
    if (p.x < points[0].x || p.y < points[0].y || p.x > points[3].x || p.y > points[3].y) continue;
    if (std::ranges::count(points.first(next), p) > 0) continue;
    std::map<std::pair<int, int>, int> edges;
    std::erase_if(cells, [&](const Triangle& cell) {
      const auto [a, b, c] = cell;
      if (!in_circle(points[a], points[b], points[c], p)) return false;
      for (const auto& edge : {std::pair(a, b), {a, c}, {b, c}}) ++edges[edge];
      return true;
    });
    for (const auto& [edge, count] : edges) {
      if (count == 1 && doubled_area(points[edge.first], points[edge.second], p) != 0) {
        cells.insert({edge.first, edge.second, next});
      }
    }
  }
  return cells;
}

Delaunay triangulated(const std::vector<PixelPoint>& points) {
  Delaunay delaunay(kImage);
  for (const PixelPoint p : points) delaunay.insert(p);
  return delaunay;
}

void expect_plain_cells(const std::vector<PixelPoint>& points) {
  const Delaunay delaunay = triangulated(points);
  std::set<Triangle> cells;
  for (Triangle cell : delaunay.cells()) {
    std::ranges::sort(cell);
    cells.insert(cell);
  }
  EXPECT_EQ(cells, plain_cells(delaunay.points()));
}

TEST(Delaunay, GivesThePlainCellsForScatteredRepeatedAndOutlyingPoints) {
  cv::RNG random(1);
  std::vector<PixelPoint> points{{-90, 100}, {300, -50}, {-90, 220}, {-90, -50}};
  for (int i = 0; i < 500; ++i) {
    points.push_back({random.uniform(-150., 1050.), random.uniform(-80., 580.)});
    if (i % 20 == 0) points.push_back(points[random.uniform(0, i + 1)]);
  }
  expect_plain_cells(points);
}

TEST(Delaunay, SettlesTiesAsThePlainWayDoes) {
  cv::RNG random(2);
  for (const PixelPoint spacing : {PixelPoint{50, 50}, {900. / 17, 500. / 11}, {33.3, 41.7}}) {
    for (const double stagger : {0.0, 0.5}) {
      std::vector<PixelPoint> points;
      for (int row = 0; row <= 11; ++row) {
        for (int column = 0; column <= 17; ++column) {
          points.push_back({(column + stagger * (row % 2)) * spacing.x, row * spacing.y});
        }
      }
      expect_plain_cells(points);
    }
  }
  // Whole numbers put many points on one circle, in any order.
  std::vector<PixelPoint> points(300);
  for (PixelPoint& p : points) p = {1.0 * random.uniform(0, 20), 1.0 * random.uniform(0, 20)};
  std::ranges::transform(points, points.begin(), [](PixelPoint p) { return 20 * p; });
  expect_plain_cells(points);
}

TEST(Delaunay, TilesTheFrameEvenWhereRoundingDecides) {
  cv::RNG random(3);
  std::vector<PixelPoint> points;
  for (int i = 0; i < 300; ++i) {
    const double angle = random.uniform(0., 7.);
    points.push_back({450 + 200 * std::cos(angle), 250 + 200 * std::sin(angle)});
    points.push_back(points.back() + PixelPoint{random.gaussian(1e-13), random.gaussian(1e-13)});
    points.push_back({100 * angle, 0.1 + 30 * angle});
  }
  const Delaunay delaunay = triangulated(points);
  const auto at = delaunay.points();
  double area = 0;
  for (const auto [a, b, c] : delaunay.cells()) {
    ASSERT_GT(doubled_area(at[a], at[b], at[c]), 0);
    area += doubled_area(at[a], at[b], at[c]) / 2;
  }
  EXPECT_NEAR(area, 1.2 * 1.2 * kImage.area(), 1e-3);
}

}  // namespace
}  // namespace jetmatch
