#pragma once

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <random>
#include <vector>
#include "jetmatch/registration/elastic_match.h"

namespace jetmatch {

// An image that shows at index p what `image` shows at source(p).
template <class Source>
Image remapped(const Image& image, const Source& source) {
  cv::Mat2f map(image.size());
  for (int y = 0; y < map.rows; ++y) {
    for (int x = 0; x < map.cols; ++x) {
      const PixelPoint from = source(PixelPoint{1.0 * x, 1.0 * y});
      map(y, x) = cv::Vec2f(from.x, from.y);
    }
  }
  Image result;
  cv::remap(image, result, map, {}, cv::INTER_LANCZOS4, cv::BORDER_REFLECT);
  return result;
}

inline PixelPoint bend(PixelPoint p) {
  return p + PixelPoint{4 * std::sin(p.y / 20), 3 * std::cos(p.x / 25)};
}

// Kalocsai 2000, section 2.2: random steps, kept if they lower eq. 5, until none has for a while.
inline double random_walk_cost(const Graph& model, const JetField& target,
                               const ElasticOptions& options, int seed) {
  const std::vector<PixelPoint> rest = model.lattice.nodes();
  std::vector<PixelPoint> nodes = rest;
  const int columns = model.lattice.columns;
  const auto stretch = [&](int a, int b) {
    return std::pow(length(nodes[a] - nodes[b]) - length(rest[a] - rest[b]), 2);
  };
  const auto cost_around = [&](int i) {
    double strain = 0;
    if (i % columns > 0) strain += stretch(i, i - 1);
    if (i % columns < columns - 1) strain += stretch(i, i + 1);
    if (i >= columns) strain += stretch(i, i - columns);
    if (i + columns < model.size()) strain += stretch(i, i + columns);
    return options.stiffness * strain - target.similarity(model.jet(i), nodes[i]);
  };
  std::mt19937 random(seed);
  const auto step = [&] { return static_cast<int>(random() % 9) - 4.0; };
  for (int failures = 0; failures < 5000; ++failures) {
    const int i = random() % model.size();
    const PixelPoint before = nodes[i];
    const double cost_before = cost_around(i);
    nodes[i] = before + PixelPoint{step(), step()};
    const PixelPoint move = nodes[i] - rest[i];
    if (std::max(std::abs(move.x), std::abs(move.y)) <= options.reach &&
        cost_around(i) < cost_before - 1e-4) {
      failures = 0;
    } else {
      nodes[i] = before;
    }
  }
  return assess_match(model, target, nodes, rest, options).cost;
}

}  // namespace jetmatch
