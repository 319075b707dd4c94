#include <gtest/gtest.h>

#include <random>

#include "jetmatch/series/course.h"
#include "jetmatch/series/smoothing.h"

namespace jetmatch {
namespace {

Testimony peaked_at(double number, std::initializer_list<int> peaks) {
  Testimony testimony{number, std::vector<float>(60, -5)};
  for (const int peak : peaks) testimony.evidence[peak] = 0;
  return testimony;
}

TEST(Course, FindsDirectionAndSpacingPastGapsAndAStray) {
  const std::vector sections{peaked_at(1, {50}), peaked_at(2, {10, 46}), peaked_at(3, {42}),
                             peaked_at(4, {3}),  peaked_at(7, {26}),     peaked_at(8, {22, 55}),
                             peaked_at(10, {14})};
  const Course course = find_course(sections, {0, 100, 60}, std::nullopt);
  EXPECT_NEAR(course.spacing_um, -400, 12);
  EXPECT_EQ(course.depth_indices, (std::vector{50, 46, 42, 38, 26, 22, 14}));
}

// Readings of `truth` with normal errors of 50.
std::vector<Reading> noisy(const std::vector<double>& truth) {
  std::mt19937 random(1);
  std::normal_distribution<double> error(0, 50);
  std::vector<Reading> readings;
  for (const double depth : truth) {
    readings.push_back({static_cast<double>(readings.size()), depth + error(random), 50});
  }
  return readings;
}

double rms_error(const SmoothedSeries& series, const std::vector<double>& truth) {
  double sum = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    sum += std::pow(series.joined[i].depth - truth[i], 2);
  }
  return std::sqrt(sum / static_cast<double>(truth.size()));
}

std::vector<double> evenly_cut() {
  std::vector<double> truth(60);
  for (std::size_t i = 0; i < truth.size(); ++i) truth[i] = 200.0 * static_cast<double>(i);
  return truth;
}

TEST(Smoothing, StraightensAnEvenSeriesDespiteOutliers) {
  std::vector<Reading> readings = noisy(evenly_cut());
  std::swap(readings[10].depth, readings[45].depth);
  const SmoothedSeries series = smooth_series(readings, 180, false);
  EXPECT_NEAR(series.spacing, 200, 2);
  EXPECT_LT(rms_error(series, evenly_cut()), 25);
}

TEST(Smoothing, KeepsAJump) {
  std::vector<double> truth = evenly_cut();
  for (std::size_t i = 30; i < truth.size(); ++i) truth[i] += 800;
  EXPECT_LT(rms_error(smooth_series(noisy(truth), 200, false), truth), 35);
}

TEST(Smoothing, DoesNotHarmAnUnevenSeries) {
  std::mt19937 random(2);
  std::vector<double> truth{0};
  while (truth.size() < 60)
    truth.push_back(truth.back() + 50.0 * static_cast<double>(1 + random() % 10));
  EXPECT_LT(rms_error(smooth_series(noisy(truth), 275, false), truth), 65);
}

}  // namespace
}  // namespace jetmatch
