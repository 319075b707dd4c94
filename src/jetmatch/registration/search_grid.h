#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "jetmatch/registration/graph.h"

// What the rigid and the elastic search share.
namespace jetmatch {

// A square of a field's cells, to be tried around some position.
class SearchGrid {
 public:
  SearchGrid(const JetField& field, double reach_px, double step_px)
      : field_(field),
        step_cells_(std::max(1, static_cast<int>(std::lround(step_px / field.stride())))) {
    const int longest_side = std::max(field.columns(), field.rows()) * field.stride();
    radius_ = static_cast<int>(std::min<double>(reach_px, 2 * longest_side) / step());
  }

  [[nodiscard]] int step() const { return step_cells_ * field_.stride(); }
  [[nodiscard]] int radius() const { return radius_; }
  [[nodiscard]] int side() const { return 2 * radius_ + 1; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(side()) * side(); }

  // Writes the similarities around the cell nearest to `centre`. Returns where the first lies.
  PixelPoint measure(std::span<const float> unit_jet, PixelPoint centre,
                     std::span<float> out) const {
    const auto first = [&](double pixel) {
      return cvRound(pixel / field_.stride()) - radius_ * step_cells_;
    };
    const cv::Point cell(first(centre.x), first(centre.y));
    field_.similarities(unit_jet, cell, step_cells_, {side(), side()}, out);
    return field_.stride() * PixelPoint{static_cast<double>(cell.x), static_cast<double>(cell.y)};
  }

 private:
  const JetField& field_;
  int step_cells_;
  int radius_;
};

constexpr std::array<PixelPoint, 4> kCompass = {{{1, 0}, {-1, 0}, {0, 1}, {0, -1}}};

// A move must gain more similarity than float rounding could.
constexpr double kLeastGain = 1e-6;

inline bool within_reach(PixelPoint move, double reach) {
  return std::abs(move.x) <= reach && std::abs(move.y) <= reach;
}

inline bool turns_or_mirrors(const Affine2& map) {
  return map.a12 != 0 || map.a21 != 0 || map.a11 * map.a22 < 0;
}

inline std::vector<PixelPoint> mapped_nodes(const Lattice& lattice, const Affine2& map) {
  std::vector<PixelPoint> nodes = lattice.nodes();
  for (PixelPoint& node : nodes) node = map(node);
  return nodes;
}

inline void require_comparable(const Graph& model, const JetField& target) {
  if (model.channels != target.channels()) {
    throw std::invalid_argument(
        "a graph and a field must have jets of the same kind to be matched");
  }
}

}  // namespace jetmatch
