#include <gmock/gmock.h>

#include <opencv2/imgproc.hpp>

#include "jetmatch/gabor/displacement.h"
#include "jetmatch/registration/elastic_match.h"
#include "jetmatch/registration/phase_match_test.h"
#include "jetmatch/registration/rigid_match.h"

#include "jetmatch/registration/random_walk_test.h"

namespace jetmatch {
namespace {

const cv::Size kSize(128, 128);
const Bank kBank{.scales = 4, .sigma = 3.14};
const Lattice kLattice{{28, 28}, {8, 8}, 10, 10};

Image texture(int seed) {
  Image noise(kSize);
  cv::RNG(seed).fill(noise, cv::RNG::NORMAL, 0, 1);
  return blurred(noise, 1.2);
}

JetField field_of(const Image& image, int stride = 2) {
  return {GaborTransform(kBank, image.size(), stride), image, {.phases = true}};
}

// The mean distance between where source() puts the matched nodes and the lattice.
template <class Source>
double mean_error(const std::vector<PixelPoint>& nodes, const Source& source) {
  const std::vector<PixelPoint> truth = kLattice.nodes();
  double sum = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) sum += length(source(nodes[i]) - truth[i]);
  return sum / nodes.size();
}

TEST(JetField, GivesThePlainCosineOfTheMagnitudes) {
  const Image image = texture(1);
  const GaborTransform transform(kBank, kSize, 2);
  std::vector<float> raw(transform.output_size());
  transform.magnitudes(image, raw);
  const JetField field(transform, image, {.blank_fraction = 0});
  const auto jet = [&](int column, int row) {
    return cv::Mat1f(1, kBank.size(), &raw[(row * field.columns() + column) * kBank.size()]);
  };
  const auto cosine = [](const cv::Mat& a, const cv::Mat& b) {
    return a.dot(b) / cv::norm(a) / cv::norm(b);
  };
  std::vector<float> row(40);
  field.similarities(field.cell(3, 5), {-2, 9}, 2, {40, 1}, row);
  for (int i = 0; i < 40; ++i) {
    EXPECT_NEAR(row[i], cosine(jet(3, 5), jet(std::clamp(2 * i - 2, 0, 63), 9)), 1e-5);
  }
  EXPECT_NEAR(field.similarity(field.cell(3, 5), {40.5, 60}),
              cosine(jet(3, 5), 0.75 * jet(20, 30) + 0.25 * jet(21, 30)), 1e-5);
}

TEST(JetField, BlankJetsResembleOnlyEachOther) {
  const JetField black = field_of(Image(kSize, 0.0F));
  const JetField white = field_of(Image(kSize, 255.0F));
  EXPECT_NEAR(similarity(black.cell(9, 9), white.cell(30, 20)), 1, 1e-3);
  EXPECT_LT(similarity(white.cell(9, 9), field_of(texture(1)).cell(30, 20)), 0.1);
}

TEST(RigidMatch, FindsAShiftBetweenCells) {
  const Image image = texture(2);
  const PixelPoint shift{9.3, -6.6};
  const RigidMatch match = match_rigid(sample_graph(field_of(image), kLattice),
                                       field_of(remapped(image, Affine2::translation(-1 * shift))));
  EXPECT_LT(length(match.shift - shift), 0.35);
  cv::Point peak;
  cv::minMaxLoc(match.surface, nullptr, nullptr, nullptr, &peak);
  EXPECT_EQ(peak, cv::Point(4 + 2, 4 - 2));
}

TEST(RigidMatch, SteersJetsToATurnedOrMirroredStart) {
  const Image image = texture(3);
  const Graph model = sample_graph(field_of(image), kLattice);
  for (const double mirror : {1, -1}) {
    const Affine2 map = Affine2::translation({64, 64}) * Affine2::rotation(1.0) *
                        Affine2::scaling(mirror, 1) * Affine2::translation({-64, -64});
    const RigidMatch match = match_rigid(model, field_of(remapped(image, map.inverse())),
                                         Affine2::translation({5, -3}) * map);
    EXPECT_LT(length(match.shift - PixelPoint{-5, 3}), 0.5);
    EXPECT_GT(match.similarity, 0.98);
  }
}

TEST(ElasticMatch, FollowsABendAndCarriesMissingNodesAlong) {
  const Image image = texture(4);
  Graph model = sample_graph(field_of(image), kLattice);
  for (const int node : {44, 45, 54, 55}) model.weights[node] = 0;
  const GraphMatch match =
      match_elastic(model, field_of(remapped(image, bend)), Affine2{}, {.stiffness = 0.002});
  EXPECT_GT(mean_error(kLattice.nodes(), bend), 3);
  EXPECT_LT(mean_error(match.nodes, bend), 0.6);
  EXPECT_LT(length(bend(match.nodes[44]) - kLattice.nodes()[44]), 1.2);
}

TEST(ElasticMatch, LeavesAnIdenticalOrBlankImageUnstrained) {
  for (const Image& image : {texture(5), Image(kSize, 7.0F)}) {
    const JetField field = field_of(image);
    const GraphMatch match = match_elastic(sample_graph(field, kLattice), field, Affine2{});
    EXPECT_EQ(match.nodes, kLattice.nodes());
    EXPECT_NEAR(match.similarity, 1, 1e-5);
  }
}

TEST(ElasticMatch, CostsNoMoreThanThePapersRandomWalk) {
  for (int seed = 1; seed <= 4; ++seed) {
    const Graph model = sample_graph(field_of(texture(seed), 1), kLattice);
    for (const Image& image : {remapped(texture(seed), bend), texture(seed + 100)}) {
      const JetField target = field_of(image, 1);
      for (const double stiffness : {0.001, 0.01, 0.1}) {
        const ElasticOptions options{.stiffness = stiffness, .strain = Strain::kLength, .reach = 8};
        EXPECT_LE(match_elastic(model, target, Affine2{}, options).cost,
                  random_walk_cost(model, target, options, seed))
            << "seed " << seed << ", stiffness " << stiffness;
      }
    }
  }
}

TEST(PhaseMatch, FindsAShiftToAFractionOfAPixel) {
  const Image image = texture(6);
  const Affine2 source = Affine2::translation({-1.37, 2.21});
  const PhaseMatch match = match_phases(sample_graph(field_of(image), kLattice),
                                        field_of(remapped(image, source)), kLattice.nodes());
  EXPECT_LT(mean_error(match.nodes, source), 0.1);
  EXPECT_THAT(match.agreement, testing::Each(testing::Gt(0.95)));
}

TEST(Displacement, IsZeroForBlankJets) {
  const std::vector<Response> blank(kBank.size());
  EXPECT_EQ(displacement(kBank, blank, blank), PixelPoint{});
  EXPECT_EQ(phase_agreement(kBank, blank, blank, {}), 0);
}

}  // namespace
}  // namespace jetmatch
