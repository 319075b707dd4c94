#include "jetmatch/gabor/jet_math.h"

#include <gmock/gmock.h>
#include <cmath>
#include <complex>
#include <opencv2/core.hpp>
#include "jetmatch/base/targets_test.h"
#include "jetmatch/gabor/carriers.h"

namespace jetmatch {
namespace {

cv::Mat1f random_values(int rows, int columns, int seed) {
  cv::Mat1f values(rows, columns);
  cv::RNG(seed).fill(values, cv::RNG::UNIFORM, 0, 1);
  return values;
}

TEST(JetMath, DotsCosinesAndDistancesAreThePlainOnes) {
  const cv::Mat1f jets = random_values(5, 24, 1);
  on_every_target([&] {
    EXPECT_NEAR(jet_math::dot(jets[0], jets[1], 24), jets.row(0).dot(jets.row(1)), 1e-5);
    const std::array<std::size_t, 2> offsets{72, 24};
    std::array<float, 2> out{};
    jet_math::dots(jets[0], jets[0], offsets.data(), 2, 24, out.data());
    EXPECT_NEAR(out[0], jets.row(0).dot(jets.row(3)), 1e-5);

    const cv::Mat1f blend = 0.5 * jets.row(1) + 2 * jets.row(2) + jets.row(4);
    EXPECT_NEAR(
        jet_math::cosine(jets[0], {{jets[1], jets[2], jets[3], jets[4]}, {0.5, 2, 0, 1}}, 24),
        jets.row(0).dot(blend) / cv::norm(blend), 1e-5);

    const std::array lengths{2.0F, 3.0F};
    jet_math::squared_distances({jets[0], &lengths[0]}, {jets[1], &lengths[1]}, 1, 19, 24,
                                out.data());
    const cv::Mat1f difference = 2 * jets.row(0) - 3 * jets.row(1);
    EXPECT_NEAR(out[0], cv::norm(difference.colRange(0, 19), cv::NORM_L2SQR), 1e-4);
  });
}

TEST(JetMath, ManyDotsAreExactlySingleOnes) {
  const cv::Mat1f jets = random_values(8, 24, 4);
  const std::array<std::size_t, 7> offsets{24, 48, 168, 96, 120, 144, 72};
  on_every_target([&] {
    std::array<float, 7> out{};
    jet_math::dots(jets[0], jets[0], offsets.data(), out.size(), 24, out.data());
    for (std::size_t i = 0; i < out.size(); ++i) {
      EXPECT_EQ(out[i], jet_math::dot(jets[0], jets[0] + offsets[i], 24));
    }
  });
}

TEST(JetMath, ATileHoldsThePlainDistances) {
  const cv::Mat1f rows = random_values(8, 48, 5);
  on_every_target([&] {
    cv::Mat1f tile(4, 4);
    jet_math::distance_tile(rows[0], rows[4], 48, tile[0]);
    for (int i = 0; i < 16; ++i) {
      EXPECT_NEAR(tile(i / 4, i % 4),
                  cv::norm(rows.row(i / 4), rows.row(4 + i % 4), cv::NORM_L2SQR), 1e-4);
    }
  });
}

TEST(JetMath, FindsTheFirstCheapestPlace) {
  on_every_target([&] {
    for (int count = 1; count < 40; ++count) {
      // Small whole numbers, so that there are ties and no rounding.
      cv::Mat1f places;
      cv::Mat1i(4 * random_values(3, count, count)).convertTo(places, CV_32F);
      const cv::Mat1f dx = places.row(0) - 1, dy = places.row(1) - 3;
      const cv::Mat1f costs = places.row(2) + 2 * (dx.mul(dx) + dy.mul(dy));
      const float* least = std::min_element(costs[0], costs[0] + count);
      const jet_math::Places given{places[0], places[1], places[2], costs.total()};
      EXPECT_EQ(jet_math::cheapest(given, {1, 3, 2}, 100), least - costs[0]);
      EXPECT_EQ(jet_math::cheapest(given, {1, 3, 2}, *least), count);
    }
  });
}

TEST(JetMath, EvensOutAsThePlainFormulaDoes) {
  const cv::Mat1f magnitudes = random_values(4, 8, 2);
  cv::Mat1f expected;
  cv::sqrt(magnitudes + 0.04, expected);
  expected -= 0.2;
  for (int s = 0; s < expected.rows; ++s) expected.row(s) -= 0.5 * cv::mean(expected.row(s))[0];
  expected.push_back(cv::Mat1f({1, 8}, {0.3F, 0, 0, 0, 0, 0, 0, 0}));
  expected = 1 + 2 * expected / cv::norm(expected);
  on_every_target([&] {
    cv::Mat1f sum(5, 8, 1.0F);
    jet_math::add_evened(magnitudes[0], 1, 32, 40, {0.04F, 0.5F, 0.3F}, 2, sum[0]);
    EXPECT_LT(cv::norm(sum, expected, cv::NORM_INF), 1e-5);
  });
}

TEST(JetMath, TabulatesShiftsAsAPlainSumDoes) {
  const cv::Mat1f planes = random_values(20, 12, 3);
  const cv::Rect area(0, 0, jet_math::kShiftColumns, jet_math::kShiftRows);
  const cv::Mat1f expected = 2 * planes(area) - planes(area + cv::Point(0, 10));
  on_every_target([&] {
    cv::Mat1f table(area.size());
    jet_math::shift_table(std::array{2.0F, -1.0F}, planes[0], 120, 12, table[0]);
    EXPECT_LT(cv::norm(table, expected, cv::NORM_INF), 1e-5);
  });
}

TEST(Carriers, PhasorsAndAnglesAreTheStandardLibrarys) {
  const Carriers carriers(Bank{.scales = 3, .orientations = 7});
  on_every_target([&] {
    KernelValues x{}, y{};
    carriers.phasors({2.5, -7}, x, y);
    const KernelValues cosines = x, sines = y;
    to_polar(x, y, carriers.size());
    for (int j = 0; j < carriers.size(); ++j) {
      const std::complex<double> turn = std::polar(1.0, 2.5 * carriers.kx(j) - 7 * carriers.ky(j));
      EXPECT_LT(std::abs(std::complex<double>(cosines[j], sines[j]) - turn), 1e-3);
      EXPECT_LT(std::abs(std::polar<double>(x[j], y[j]) - turn), 2e-3);
    }
  });
}

}  // namespace

}  // namespace jetmatch
