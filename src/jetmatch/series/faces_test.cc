#include "jetmatch/series/faces.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace jetmatch {
namespace {

// `usual(i)` is what section i gains if it lies face up.
template <class Usual>
std::vector<bool> inferred(const std::vector<bool>& down, const Usual& usual) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.8);
  std::vector<double> gains;
  for (int i = 0; i < std::ssize(down); ++i)
    gains.push_back(usual(i) * (down[i] ? -0.7 : 1) + noise(random));
  std::vector<bool> found;
  for (const double chance : chances_of_face_down(gains)) found.push_back(chance > 0.5);
  return found;
}

TEST(Faces, AreFoundAtAnyShareWhereTheTiltShows) {
  for (const int every : {2, 7, 30}) {
    std::vector<bool> down(60);
    for (int i = 1; i < 60; i += every) down[i] = true;
    EXPECT_EQ(inferred(down, [](int i) { return -6 - 0.3 * i; }), down) << every;
  }
}

TEST(Faces, AreNotTurnedByABrainsOwnTwist) {
  const std::vector<bool> none(60);
  EXPECT_EQ(inferred(none, [](int i) { return -1 + 4 * std::sin(i / 8.0); }), none);
}

}  // namespace
}  // namespace jetmatch
