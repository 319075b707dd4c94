#include "jetmatch/geometry/bend.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace jetmatch {
namespace {

// The inverse is good to this share of a cell.
constexpr double kInversePrecision = 1e-4;
constexpr int kMostInverseSteps = 200;

// The least share of its area that the cell below and right of `node` keeps at any corner.
double area_kept(const Bend& bend, int node) {
  const int below = node + bend.lattice.columns;
  const PixelPoint spacing = bend.lattice.spacing;
  double least = HUGE_VAL;
  for (const int left : {node, below}) {
    const PixelPoint across = PixelPoint{spacing.x, 0} + bend.shifts[left + 1] - bend.shifts[left];
    for (const int side : {0, 1}) {
      const PixelPoint down =
          PixelPoint{0, spacing.y} + bend.shifts[below + side] - bend.shifts[node + side];
      least = std::min(least, across.x * down.y - across.y * down.x);
    }
  }
  return least / (spacing.x * spacing.y);
}

}  // namespace

PixelPoint Bend::shift_at(PixelPoint p) const {
  if (shifts.empty()) return {};
  PixelPoint sum;
  for (const auto& [node, share] : lattice.around(p)) sum = sum + share * shifts[node];
  return sum;
}

PixelPoint Bend::inverse(PixelPoint p) const {
  PixelPoint guess = p - shift_at(p);
  for (int step = 0; step < kMostInverseSteps; ++step) {
    const PixelPoint miss = p - (*this)(guess);
    if (length(miss) <= kInversePrecision * lattice.spacing.x) break;
    // Half steps also converge where the bend stretches more than twofold.
    guess = guess + 0.5 * miss;
  }
  return guess;
}

void Bend::unfold(double least_area, const std::function<bool(int)>& is_whole) {
  for (bool folded = !shifts.empty(); folded;) {
    folded = false;
    for (int row = 0; row + 1 < lattice.rows; ++row) {
      for (int column = 0; column + 1 < lattice.columns; ++column) {
        const int node = row * lattice.columns + column;
        if (!(area_kept(*this, node) < least_area) || (is_whole && !is_whole(node))) continue;
        folded = true;
        const std::array corners = {node, node + 1, node + lattice.columns,
                                    node + lattice.columns + 1};
        PixelPoint mean;
        for (const int corner : corners) mean = mean + 0.25 * shifts[corner];
        for (const int corner : corners) shifts[corner] = mean + 0.7 * (shifts[corner] - mean);
      }
    }
  }
}

}  // namespace jetmatch
