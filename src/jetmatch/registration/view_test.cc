#include "jetmatch/registration/view.h"

#include <gmock/gmock.h>
#include <array>
#include <functional>
#include <opencv2/core.hpp>
#include <vector>
#include "jetmatch/registration/coarse_to_fine.h"
#include "jetmatch/registration/phase_match_test.h"
#include "jetmatch/registration/smooth_match.h"

namespace jetmatch {
namespace {

Image texture() {
  Image noise(96, 96);
  cv::RNG(1).fill(noise, cv::RNG::NORMAL, 0, 1);
  Image window(noise.size(), 0.0F);
  window(cv::Rect(14, 14, 68, 68)) = 1;
  return blurred(noise, 1.5).mul(blurred(window, 2));
}

const PixelPoint kCentre{48, 48};

TEST(SmoothMatcher, FindsAnAffineMapWhateverThePolarity) {
  const Bank bank{.scales = 4, .sigma = 2.6, .gain = 1};
  const auto jets = [&](const Image& image, int stride) {
    return JetField(GaborTransform(bank, image.size(), stride, Border::kWrap), {&image, 1},
                    JetContrast{0.01F, 0.65F, 0.15F});
  };
  const Affine2 map = Affine2::translation({1.5, -1}) * map_of({0.02, 0.02}, kCentre);
  const SmoothMatcher matcher(jets(-warped(texture(), map.inverse(), {96, 96}), 2),
                              Image(24, 24, 1.0F), 4, kCentre, 40);
  const SmoothMatch match = matcher.match(jets(texture(), 4));
  for (const PixelPoint p : {PixelPoint{25, 25}, {70, 30}, {50, 70}})
    EXPECT_LT(length(match.map(p) - map(p)), 0.4);
  EXPECT_GT(match.similarity, 0.85);
}

TEST(Viewer, MakesTheGraphThatAJetFieldGives) {
  const Bank bank{.scales = 3, .orientations = 6, .sigma = 2.4};
  const JetField field(GaborTransform(bank, {96, 96}, Viewer::kStride, Border::kWrap), texture(),
                       {.phases = true});
  const Graph graph = Viewer(bank).view(texture(), {}, 1, 6, ViewParts::kMagnitudesToo).graph;
  const Graph plain = sample_graph(field, graph.lattice);
  EXPECT_THAT(graph.lengths, testing::Pointwise(testing::FloatNear(1e-4), plain.lengths));
  EXPECT_THAT(graph.unit_jets, testing::Pointwise(testing::FloatNear(1e-5), plain.unit_jets));
  for (std::size_t i = 0; i < plain.responses.size(); ++i)
    ASSERT_LT(std::abs(graph.responses[i] - plain.responses[i]), 1e-4);
}

// Some nodes start outside the field, and their number fills no whole vector.
void expect_as_one_node_at_a_time(const Bank& bank, bool negative) {
  const GaborTransform transform(bank, {96, 96}, 2, Border::kWrap);
  const Image image = cv::repeat(texture()(cv::Rect(24, 24, 48, 48)), 2, 2);
  const Image moved = warped(image, Affine2::translation({0.6, -0.4}), image.size());
  const Graph graph =
      sample_graph(JetField(transform, image, {.phases = true}), Lattice::covering({96, 96}, 9));
  const JetField plain(transform, moved, {.phases = true});
  const PhaseField quick(transform, negative ? Image(-moved) : moved);
  std::vector<float> gains(bank.size(), 1);
  gains.front() = 0.3;
  std::vector<PixelPoint> start;
  std::vector<PhaseField::Probe> probes;
  for (const PixelPoint node : graph.lattice.nodes()) {
    start.push_back(1.03 * node - PixelPoint{2.3, 0.2});
    probes.push_back({graph.response(static_cast<int>(probes.size())).data(), start.back()});
  }
  const PhaseMatch expected = match_phases(graph, plain, start, gains);
  const auto found = quick.follow(probes, gains, negative);
  const auto products = quick.compare(probes);
  std::vector<Response> there(bank.size());
  for (int node = 0; node < graph.size(); ++node) {
    ASSERT_LT(length(found[node].position - expected.nodes[node]), 0.01) << node;
    ASSERT_NEAR(found[node].agreement, expected.agreement[node], 1e-3) << node;
    plain.sample_responses(start[node], there);
    std::vector<PhaseField::Products> sums(bank.scales);
    for (int j = 0; j < bank.size(); ++j) {
      const Response own = graph.response(node)[j];
      const float dot = (own * std::conj(negative ? -there[j] : there[j])).real();
      sums[j / bank.orientations] += PhaseField::Products{dot, std::norm(own), std::norm(there[j])};
    }
    for (int scale = 0; scale < bank.scales; ++scale)
      ASSERT_LT(cv::norm(products[node * bank.scales + scale] - sums[scale]), 1e-3) << node;
  }
}

TEST(PhaseField, FollowsAndComparesAsOneNodeAtATimeDoes) {
  for (const bool negative : {false, true}) {
    expect_as_one_node_at_a_time({.scales = 3, .orientations = 6, .sigma = 2.4}, negative);
    expect_as_one_node_at_a_time({.scales = 1, .orientations = 3, .sigma = 2.4}, negative);
  }
}

TEST(RegisterImages, ReachesFartherThanItsFinestLevelAndViewsEachImageOnceInARound) {
  const Affine2 truth = Affine2::translation({7, -5}) * map_of({0.05}, kCentre);
  const std::array images{texture(), warped(texture(), truth.inverse(), {96, 96})};
  Viewer viewer({.scales = 3, .orientations = 6, .sigma = 2.4, .k_step = 0.55});
  Affine2 found;
  Affine2 step;
  std::array<int, 2> views{};
  const auto level_at = [&](int pixel) {
    return Level{
        .pairs = {{0, 1, 1.0 * pixel}},
        .most_rounds = 3,
        .view =
            [&](int i, double size) {
              ++views[i];
              const Image laid = warped(images[i], i == 0 ? Affine2() : found, {96, 96});
              return viewer.view(shrunk_to(laid, cvRound(96 / size)), {}, size, 4);
            },
        .measure =
            [&](std::size_t, const JetView& a, const JetView& b) {
              step = match_views(a, b, Emphasis::kContrast, Model::kRigid, {0.7, 2}, 1).motion.map;
            },
        .solve =
            [&] {
              found = found * step;
              return std::vector<std::size_t>{0};
            }};
  };
  const std::array<std::function<Level()>, 2> levels{std::bind_front(level_at, 3),
                                                     std::bind_front(level_at, 1)};
  jetmatch::Run run;
  register_images(levels, run);
  for (const PixelPoint p : {PixelPoint{25, 25}, {70, 60}})
    EXPECT_LT(length(found(p) - truth(p)), 0.1);
  EXPECT_THAT(views, testing::ElementsAre(6, 6));
}

}  // namespace

}  // namespace jetmatch
