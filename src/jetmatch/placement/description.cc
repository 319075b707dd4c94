#include "jetmatch/placement/description.h"

#include <algorithm>
#include <opencv2/core.hpp>

namespace jetmatch {
namespace {

// A shape's standard deviation as a share of the frame: an ellipse then spans 82% of it.
constexpr double kFrameFill = 0.205;
// Pooled nodes lie on every second node, this many on each side of the middle.
constexpr int kSketchReach = 5;

// The pooled nodes, without the corners that no section reaches.
const std::vector<cv::Point>& sketch_nodes() {
  static const std::vector<cv::Point> nodes = [] {
    std::vector<cv::Point> result;
    for (int y = -kSketchReach; y <= kSketchReach; ++y) {
      for (int x = -kSketchReach; x <= kSketchReach; ++x) {
        if (std::hypot(x, y) < kSketchReach + 1) result.emplace_back(x, y);
      }
    }
    return result;
  }();
  return nodes;
}

// For each value of a rearranged sketch, where it comes from.
std::vector<int> sources(cv::Point (*node_from)(cv::Point), int (*orientation_from)(int)) {
  const auto& nodes = sketch_nodes();
  std::vector<int> result;
  for (const cv::Point node : nodes) {
    const int first = kJetSize * (std::ranges::find(nodes, node_from(node)) - nodes.begin());
    for (int j = 0; j < kJetSize; ++j) {
      const int orientation = j % kJetOrientations;
      result.push_back(first + j - orientation + orientation_from(orientation) % kJetOrientations);
    }
  }
  return result;
}

Sketch rearranged(const Sketch& sketch, const std::vector<int>& from) {
  Sketch result(sketch.size());
  std::ranges::transform(from, result.begin(), [&](int i) { return sketch[i]; });
  return result;
}

}  // namespace

Affine2 frame_on(const Spread& shape, double radians, bool mirrored) {
  const Affine2 frame = canonical_frame(shape, radians, kFrameSide, kFrameFill);
  return mirrored ? frame * Affine2{-1, 0, 2 * kFrameCentre.x, 0, 1, 0} : frame;
}

const Bank& placement_bank() {
  // The paper's sigma of 2 pi makes kernels too wide for a frame this small.
  static const Bank bank{.scales = kJetScales,
                         .orientations = kJetOrientations,
                         .sigma = 2.6,

                         .gain = 1};
  return bank;
}

const GaborTransform& node_transform() {
  static const GaborTransform transform(placement_bank(), {kFrameSide, kFrameSide}, kNodeStride,
                                        Border::kWrap);
  return transform;
}

JetField jets_of(const GaborTransform& transform, std::span<const Image> images) {
  // Roots and centring let weak structure and its direction count, in any stain. Flat tissue must
  // stay faint, or its noise would count as much.
  constexpr JetContrast kContrast{.knee = 0.01F, .centring = 0.65F, .faint = 0.15F};
  return {transform, images, kContrast};
}

int sketch_size() { return static_cast<int>(sketch_nodes().size()) * kJetSize; }

Sketch sketch_of(const JetField& jets, cv::Point middle) {
  Sketch sketch(sketch_size());
  float* pooled = sketch.data();
  for (const cv::Point node : sketch_nodes()) {
    for (int dy = -1; dy <= 1; ++dy) {
      for (int dx = -1; dx <= 1; ++dx) {
        const cv::Point at = middle + 2 * node + cv::Point(dx, dy);
        if (!at.inside({0, 0, jets.columns(), jets.rows()})) continue;
        const auto weight = static_cast<float>((2 - std::abs(dx)) * (2 - std::abs(dy)));
        const float* jet = jets.cell(at.x, at.y).data();
        for (int j = 0; j < kJetSize; ++j) pooled[j] += weight * jet[j];
      }
    }
    pooled += kJetSize;
  }
  cv::normalize(sketch, sketch);
  return sketch;
}

Sketch turned(const Sketch& sketch) {
  static const std::vector<int> from = sources([](cv::Point p) { return cv::Point(p.y, -p.x); },
                                               [](int o) { return o + kJetOrientations / 2; });
  return rearranged(sketch, from);
}

Sketch mirrored(const Sketch& sketch) {
  static const std::vector<int> from = sources([](cv::Point p) { return cv::Point(-p.x, p.y); },
                                               [](int o) { return kJetOrientations - o; });
  return rearranged(sketch, from);
}

}  // namespace jetmatch
