#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/measure/borders/borders.h"

namespace jetmatch {
namespace {

// Lengths are in steps of the staircase.
// Half the width of the moving average.
constexpr double kSmoothing = 3;
// A staircase is never farther than 0.7 from the line that it stands for.
constexpr double kLongestMove = 0.8;
// How far a point that is dropped may lie from the line that remains.
constexpr double kTolerance = 0.15;
// A small island is averaged over no more than this share of its border, so that it keeps its area.
constexpr double kWidestShare = 0.125;
// What holds a junction in its place, where each of its borders pulls with up to 1.
constexpr double kJunctionInertia = 0.2;
// Around a fault, the freedom to move falls by this much in each round, in cells of this side.
constexpr float kRestraint = 0.5F;
constexpr double kRestrainedSide = 1.5;

using Line = std::vector<PixelPoint>;

PixelPoint limited(PixelPoint move, double most) {
  return dot(move, move) > most * most ? most / length(move) * move : move;
}

// Each junction goes to where the straight lines through the ends of its borders meet.
std::vector<PixelPoint> junction_moves(std::span<const ZoneBorder> borders, double step) {
  struct Pull {
    cv::Matx22d stiffness = kJunctionInertia * cv::Matx22d::eye();
    cv::Vec2d force;
  };
  std::vector<Pull> pulls;
  const auto add = [&](int junction, auto end, std::ptrdiff_t count) {
    if (junction >= std::ssize(pulls)) pulls.resize(junction + 1);
    const std::ptrdiff_t half = std::min<std::ptrdiff_t>(cvRound(kSmoothing * step), count / 2);
    PixelPoint near;
    PixelPoint along;
    for (std::ptrdiff_t i = 0; i < half; ++i) {
      near = near + 1.0 / static_cast<double>(half) * (end[i] - end[0]);
      along = along + (end[half + i] - end[i]);
    }
    if (along == PixelPoint()) return;
    const cv::Vec2d normal = cv::Vec2d(along.y, -along.x) / length(along);
    const double weight = static_cast<double>(half) / (kSmoothing * step);
    pulls[junction].stiffness += weight * normal * normal.t();
    pulls[junction].force += weight * normal.dot({near.x, near.y}) * normal;
  };
  for (const ZoneBorder& border : borders) {
    if (border.is_loop()) continue;
    add(border.from, border.points.begin(), std::ssize(border.points));
    add(border.to, border.points.rbegin(), std::ssize(border.points));
  }
  std::vector<PixelPoint> moves;
  for (const Pull& pull : pulls) {
    const cv::Vec2d move = pull.stiffness.inv() * pull.force;
    moves.push_back(limited({move[0], move[1]}, kLongestMove * step));
  }
  return moves;
}

// A moving average that leaves the ends of an open line where they are.
Line averaged(const Line& line, int radius, bool loop) {
  const int last = static_cast<int>(line.size()) - 1;
  const auto at = [&](int i) {
    if (i < 0) return loop ? line[i + last] : 2 * line[0] - line[-i];
    if (i > last) return loop ? line[i - last] : 2 * line[last] - line[2 * last - i];
    return line[i];
  };
  PixelPoint sum;
  for (int i = -radius; i < radius; ++i) sum = sum + at(i);
  Line result(line.size());
  const double share = 1.0 / (2 * radius + 1);
  for (int i = 0; i <= last; ++i) {
    sum = sum + at(i + radius);
    result[i] = share * sum;
    sum = sum - at(i - radius);
  }
  return result;
}

// How far smoothing would move each point.
Line moves_of(const ZoneBorder& border, std::span<const PixelPoint> junctions, double step) {
  Line line = border.points;
  const bool loop = border.is_loop();
  if (!loop) {
    line.front() = line.front() + junctions[border.from];
    line.back() = line.back() + junctions[border.to];
  }
  const double widest = (loop ? 1 : 2) * kWidestShare * static_cast<double>(line.size());
  const int radius = static_cast<int>(std::min(kSmoothing * step, widest));
  const auto blurred = [&](const Line& sharp) {
    return averaged(averaged(sharp, radius, loop), radius, loop);
  };
  // Blurring draws a curve inwards, and blurring again shows by how much.
  const Line once = blurred(line);
  const Line twice = blurred(once);
  for (std::size_t i = 0; i < line.size(); ++i)
    line[i] = limited(2 * once[i] - twice[i] - border.points[i], kLongestMove * step);
  if (!loop) line.front() = junctions[border.from];
  line.back() = loop ? line.front() : junctions[border.to];
  return line;
}

// Douglas and Peucker's method, with a tolerance for each point.
Line simplified(const Line& line, std::span<const float> freedom, double tolerance) {
  constexpr double kStraight = 1e-6;
  Line kept{line.front()};
  std::size_t first = 0;
  for (std::vector<std::size_t> ends{line.size() - 1}; !ends.empty();) {
    const PixelPoint along = line[ends.back()] - line[first];
    const double scale = 1 / std::max(dot(along, along), kStraight);
    std::size_t farthest = first;
    double most = kStraight;
    for (std::size_t i = first + 1; i < ends.back(); ++i) {
      const PixelPoint to = line[i] - line[first];
      const PixelPoint gap = to - std::clamp(dot(to, along) * scale, 0.0, 1.0) * along;
      const double excess = dot(gap, gap) - tolerance * tolerance * freedom[i] * freedom[i];
      if (excess > most) std::tie(most, farthest) = std::pair(excess, i);
    }
    if (farthest == first) {
      first = ends.back();
      kept.push_back(line[first]);
      ends.pop_back();
    } else {
      ends.push_back(farthest);
    }
  }
  return kept;
}

// With no collisions and no strays in any zone, the zones still tile the picture.
std::vector<cv::Rect2d> faults_of(std::span<const ZoneBorder> borders, cv::Size size) {
  std::vector<cv::Rect2d> faults = collisions_of(borders, size);
  if (!faults.empty()) return faults;
  const double far = 2.0 * (size.width + size.height);
  for (auto& [zone, sides] : sides_of(borders)) {
    std::vector<Ring> rings = join_sides(std::move(sides));
    if (zone == kNoZone) rings.push_back({{-far, -far}, {far, -far}, {far, far}, {-far, far}});
    for (const cv::Rect2d& box : nest_rings(std::move(rings)).strays) faults.push_back(box);
  }
  return faults;
}

}  // namespace

std::vector<ZoneBorder> smooth_borders(std::vector<ZoneBorder> borders, cv::Size size,
                                       double step) {
  struct Draft {
    Line exact;
    Line moves;
    std::vector<float> freedom;
  };
  const std::vector<PixelPoint> junctions = junction_moves(borders, step);
  std::vector<Draft> drafts;
  for (ZoneBorder& border : borders) {
    Line moves = moves_of(border, junctions, step);
    drafts.push_back({std::move(border.points), std::move(moves)});
  }

  const double to_cell = 1 / (kRestrainedSide * step);
  const auto cell_at = [&](double x, double y) {
    return cv::Point(static_cast<int>(x * to_cell), static_cast<int>(y * to_cell));
  };
  cv::Mat1f freedom(cv::Size(cell_at(size.width + 1, size.height + 1)) + cv::Size(1, 1), 1.0F);
  // The restraint spreads with each round, so at worst the exact borders remain, which are sound.
  for (int round = 0;; ++round) {
    std::vector<float> own;
    for (std::size_t b = 0; b < borders.size(); ++b) {
      Draft& draft = drafts[b];
      own.clear();
      for (const auto [x, y] : draft.exact) own.push_back(freedom(cell_at(x, y)));
      if (own == draft.freedom) continue;
      draft.freedom = own;
      Line line = draft.exact;
      for (std::size_t i = 0; i < line.size(); ++i) line[i] = line[i] + own[i] * draft.moves[i];
      borders[b].points = simplified(line, own, kTolerance * step);
    }
    const std::vector<cv::Rect2d> faults = faults_of(borders, size);
    if (faults.empty() || cv::countNonZero(freedom) == 0) return borders;
    const cv::Mat1f before = freedom.clone();
    const double reach = kLongestMove * step * (1 + round * round / 4.0);
    for (const cv::Rect2d& fault : faults) {
      const cv::Rect cells =
          cv::Rect(cell_at(fault.x - reach, fault.y - reach),
                   cell_at(fault.br().x + reach, fault.br().y + reach) + cv::Point(1, 1)) &
          cv::Rect({}, freedom.size());
      for (int y = cells.y; y < cells.br().y; ++y) {
        for (int x = cells.x; x < cells.br().x; ++x)
          freedom(y, x) = std::max(0.0F, before(y, x) - kRestraint);
      }
    }
  }
}

}  // namespace jetmatch
