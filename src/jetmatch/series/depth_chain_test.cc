#include "jetmatch/series/depth_chain.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace jetmatch {
namespace {

constexpr DepthGrid kGrid{0, 25, 600};
constexpr double kErrorUm = 50;

Testimony reading_of(double number, double depth_um) {
  Testimony testimony{.number = number, .soundness = 0.997};
  for (int i = 0; i < kGrid.count; ++i) {
    const double miss = (kGrid.at(i) - depth_um) / kErrorUm;
    testimony.log_likelihood.push_back(static_cast<float>(-miss * miss / 2));
  }
  return testimony;
}

std::vector<Testimony> noisy(const std::vector<double>& truth, unsigned seed = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> error(0, kErrorUm);
  std::vector<Testimony> sections;
  for (const double depth_um : truth)
    sections.push_back(reading_of(static_cast<double>(sections.size()), depth_um + error(random)));
  return sections;
}

std::vector<double> evenly_cut(double spacing_um = 200) {
  std::vector<double> truth(50);
  for (std::size_t i = 0; i < truth.size(); ++i)
    truth[i] = 7000 + spacing_um * (static_cast<double>(i) - 25);
  return truth;
}

std::optional<ChainPosterior> infer(const std::vector<Testimony>& sections,
                                    std::optional<double> spacing_um = {}) {
  jetmatch::Run run;
  return infer_depths(sections, kGrid, spacing_um, run);
}

// The mean and the deviation.
std::pair<double, double> moments_of(const DepthBelief& belief) {
  double mean = 0;
  double square = 0;
  for (int i = 0; i < kGrid.count; ++i) {
    mean += belief.posterior[i] * kGrid.at(i);
    square += belief.posterior[i] * kGrid.at(i) * kGrid.at(i);
  }
  return {mean, std::sqrt(std::max(0.0, square - mean * mean))};
}

double rms_error(const ChainPosterior& chain, const std::vector<double>& truth) {
  double sum = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    const DepthCurve& chances = chain.sections[i].posterior;
    const auto likeliest = static_cast<int>(std::ranges::max_element(chances) - chances.begin());
    sum += std::pow(kGrid.at(likeliest) - truth[i], 2);
  }
  return std::sqrt(sum / static_cast<double>(truth.size()));
}

std::vector<std::size_t> strays_of(const ChainPosterior& chain) {
  std::vector<std::size_t> strays;
  for (std::size_t i = 0; i < chain.sections.size(); ++i) {
    if (chain.sections[i].astray > 0.5) strays.push_back(i);
  }
  return strays;
}

TEST(DepthChain, StraightensAnEvenSeriesEitherWayAndHowEverDense) {
  for (const double spacing_um : {200.0, -200.0, 15.0}) {
    const std::vector<double> truth = evenly_cut(spacing_um);
    const ChainPosterior chain = infer(noisy(truth)).value();
    EXPECT_NEAR(chain.spacing_um, spacing_um, 4);
    EXPECT_LT(rms_error(chain, truth), 0.55 * kErrorUm);
    EXPECT_TRUE(strays_of(chain).empty());
  }
}

TEST(DepthChain, LeavesSwappedSectionsWhereTheyFit) {
  std::vector<double> truth = evenly_cut(250);
  std::swap(truth[10], truth[45]);
  std::swap(truth[20], truth[21]);
  const ChainPosterior chain = infer(noisy(truth)).value();
  EXPECT_EQ(strays_of(chain), (std::vector<std::size_t>{10, 20, 21, 45}));
  EXPECT_LT(rms_error(chain, truth), 0.7 * kErrorUm);
  EXPECT_NEAR(chain.sections[10].expected_um, truth[45], kErrorUm);
}

TEST(DepthChain, KeepsAJumpAndUnevenCutting) {
  std::vector<double> truth = evenly_cut();
  for (std::size_t i = 30; i < truth.size(); ++i) truth[i] += 800;
  EXPECT_LT(rms_error(infer(noisy(truth)).value(), truth), 0.7 * kErrorUm);
  std::mt19937 random(2);
  for (std::size_t i = 1; i < truth.size(); ++i)
    truth[i] = truth[i - 1] + 40.0 * static_cast<double>(1 + random() % 10);
  EXPECT_LT(rms_error(infer(noisy(truth)).value(), truth), 1.2 * kErrorUm);
}

TEST(DepthChain, PlacesAnUnsoundSectionByItsNumber) {
  const std::vector<double> truth = evenly_cut();
  std::vector<Testimony> sections = noisy(truth);
  sections[7] = reading_of(7, 12000);
  sections[7].soundness = sections[8].soundness = 0.4;
  const ChainPosterior chain = infer(sections).value();
  EXPECT_LT(rms_error(chain, truth), 0.6 * kErrorUm);
  EXPECT_LT(chain.sections[7].soundness, 0.1);
  // Its neighbour lies just where it should, which chance would hardly do.
  EXPECT_GT(chain.sections[8].soundness, 0.95);
}

TEST(DepthChain, ItsDeviationsHoldTheTruthAsOftenAsTheyShould) {
  int held = 0;
  int all = 0;
  for (unsigned seed = 0; seed < 4; ++seed) {
    std::mt19937 random(seed + 100);
    std::normal_distribution<double> step(200, 60);
    std::vector<double> truth{1000};
    while (truth.size() < 50) truth.push_back(truth.back() + step(random));
    const ChainPosterior chain = infer(noisy(truth, seed)).value();
    for (std::size_t i = 0; i < truth.size(); ++i, ++all) {
      const auto [mean, sd] = moments_of(chain.sections[i]);
      held += std::abs(mean - truth[i]) < sd ? 1 : 0;
    }
  }
  EXPECT_NEAR(1.0 * held / all, 0.68, 0.12);
}

TEST(DepthChain, FindsNoOrderInAShuffle) {
  std::vector<double> truth = evenly_cut();
  std::shuffle(truth.begin(), truth.end(), std::mt19937(3));
  EXPECT_FALSE(infer(noisy(truth)).has_value());
}

TEST(DepthChain, UsesAGivenSpacingUnlessTheDepthsContradictIt) {
  EXPECT_NEAR(infer({reading_of(1, 5000), reading_of(2, 4870)}, 100).value().spacing_um, -100, 4);
  EXPECT_NEAR(infer(noisy(evenly_cut()), 100).value().spacing_um, 200, 4);
}

}  // namespace
}  // namespace jetmatch
