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
