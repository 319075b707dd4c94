#include "jetmatch/geometry/untangle.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace jetmatch {
namespace {

// How far a tethered point gives way, as a share of what a free one would.
constexpr double kTetheredGive = 0.1;
// A cell is opened once it is thinner than this share of the clearance. The margin lets its
// neighbours move a little without its needing another turn.
constexpr double kFlatShare = 0.25;

// The cells that meet at each point.
class Fans {
 public:
  Fans(std::size_t points, std::span<const Triangle> cells)
      : starts_(points + 1), cells_(3 * cells.size()) {
    for (const Triangle& cell : cells) {
      for (const int point : cell) ++starts_[point];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (int index = 0; index < std::ssize(cells); ++index) {
      for (const int point : cells[index]) cells_[--starts_[point]] = index;
    }
  }

  [[nodiscard]] std::span<const int> at(int point) const {
    return std::span(cells_).subspan(starts_[point], starts_[point + 1] - starts_[point]);
  }

 private:
  std::vector<int> starts_;
  std::vector<int> cells_;
};

double squared_longest_edge(PixelPoint a, PixelPoint b, PixelPoint c) {
  return std::max({dot(a - b, a - b), dot(b - c, b - c), dot(c - a, c - a)});
}

bool is_thinner(const Triangle& cell, std::span<const PixelPoint> points, double thickness) {
  const PixelPoint a = points[cell[0]];
  const PixelPoint b = points[cell[1]];
  const PixelPoint c = points[cell[2]];
  const double area = doubled_area(a, b, c);
  return area * std::abs(area) <= thickness * thickness * squared_longest_edge(a, b, c);
}

// The least weighted move of its corners that, to first order, makes a cell `clearance` thick.
void open(const Triangle& cell, std::span<PixelPoint> points, std::span<const Tether> tethers,
          double clearance) {
  const std::array at{points[cell[0]], points[cell[1]], points[cell[2]]};
  std::array<PixelPoint, 3> moves;
  double gain = 0;
  for (int corner = 0; corner < 3; ++corner) {
    const PixelPoint facing = at[(corner + 2) % 3] - at[(corner + 1) % 3];
    const double reach = tethers[cell[corner]].reach;
    const double give = reach == Tether::kFree ? 1 : (reach > 0 ? kTetheredGive : 0);
    moves[corner] = give * PixelPoint{-facing.y, facing.x};
    gain += give * dot(facing, facing);
  }
  if (gain == 0) return;
  const double lacking = clearance * std::sqrt(squared_longest_edge(at[0], at[1], at[2])) -
                         doubled_area(at[0], at[1], at[2]);
  for (int corner = 0; corner < 3; ++corner) {
    const auto& [home, reach] = tethers[cell[corner]];
    const PixelPoint moved = at[corner] + lacking / gain * moves[corner];
    const PixelPoint away = moved - home;
    points[cell[corner]] =
        dot(away, away) > reach * reach ? home + reach / length(away) * away : moved;
  }
}

}  // namespace

// The relaxation method for inequalities (Agmon 1954; Motzkin and Schoenberg 1954), on cells'
// areas.
std::vector<Triangle> untangle(std::span<PixelPoint> points, std::span<const Tether> tethers,
                               std::span<const Triangle> cells, double clearance, int most_moves) {
  const Fans fans(points.size(), cells);
  const auto is_flat = [&](const Triangle& cell) {
    return is_thinner(cell, points, kFlatShare * clearance);
  };
  std::vector<int> suspects(cells.size());
  std::iota(suspects.begin(), suspects.end(), 0);
  std::vector<char> is_suspect(cells.size(), true);
  std::vector<int> next_suspects;
  for (int moves = 0; !suspects.empty() && moves < most_moves;) {
    for (const int index : suspects) {
      is_suspect[index] = false;
      if (!is_flat(cells[index])) continue;
      open(cells[index], points, tethers, clearance);
      ++moves;
      for (const int point : cells[index]) {
        for (const int neighbour : fans.at(point)) {
          if (!std::exchange(is_suspect[neighbour], true)) next_suspects.push_back(neighbour);
        }
      }
    }
    suspects.swap(next_suspects);
    next_suspects.clear();
  }

  std::vector<Triangle> flat;
  for (const int index : suspects) {
    if (is_flat(cells[index])) flat.push_back(cells[index]);
  }
  return flat;
}

}  // namespace jetmatch
