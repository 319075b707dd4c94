#include "jetmatch/series/course.h"

#include <algorithm>
#include <limits>

namespace jetmatch {
namespace {

// A step between sections is off by this much of the grid's step, and this share of its own length.
constexpr double kStepSd = 0.7;
constexpr double kStepShareSd = 0.2;

// Depths are in steps of the grid throughout.
struct Line {
  double slope = 0;
  double evidence = -std::numeric_limits<double>::infinity();
};

// No series is exactly straight, so a line collects the evidence that lies near it.
std::vector<float> widened(const std::vector<float>& evidence) {
  constexpr int kReach = 4;
  constexpr float kCostPerStepSquared = 0.2F;
  const auto count = static_cast<int>(evidence.size());
  std::vector<float> result = evidence;
  for (int i = 0; i < count; ++i) {
    for (int j = std::max(0, i - kReach); j < std::min(count, i + kReach + 1); ++j) {
      const auto steps = static_cast<float>(j - i);
      result[i] = std::max(result[i], evidence[j] - kCostPerStepSquared * steps * steps);
    }
  }
  return result;
}

Line best_line(std::span<const Testimony> sections, const std::vector<double>& slopes) {
  std::vector<std::vector<float>> near;
  for (const Testimony& section : sections) near.push_back(widened(section.evidence));
  const auto count = static_cast<int>(near.front().size());
  const double middle = sections[sections.size() / 2].number;
  Line best;
  for (const double slope : slopes) {
    std::vector<float> totals(count);
    for (std::size_t i = 0; i < sections.size(); ++i) {
      const auto offset = static_cast<int>(
          std::clamp<double>(std::round(slope * (sections[i].number - middle)), -count, count));
      for (int depth = 0; depth < count; ++depth) {
        // A brain may be cut some way past the atlas's end.
        const int inside = std::clamp(depth + offset, 0, count - 1);
        const float beyond = 0.2F * static_cast<float>(std::abs(depth + offset - inside));
        totals[depth] += near[i][inside] - std::min(beyond, 2.0F);
      }
    }
    const double total = std::ranges::max(totals);
    if (total > best.evidence) best = {slope, total};
  }
  return best;
}

std::vector<double> slopes_to_try(std::span<const Testimony> sections, int depths) {
  // The middle of the series must fit in the brain. One mistyped number may lie anywhere.
  const std::size_t skipped = sections.size() / 5;
  double span = sections[sections.size() - 1 - skipped].number - sections[skipped].number;
  if (span == 0) span = sections.back().number - sections.front().number;
  std::vector<double> slopes;
  for (int half_steps = 1; half_steps <= 2 * depths; ++half_steps) {
    slopes.push_back(half_steps / (2 * span));
    slopes.push_back(-slopes.back());
  }
  return slopes;
}

// Viterbi's algorithm. The cost of a step has a heavy tail, for sections lost without a number.
std::vector<int> best_path(std::span<const Testimony> sections, double slope) {
  const auto count = static_cast<int>(sections.front().evidence.size());
  const int direction = slope < 0 ? -1 : 1;
  std::vector<float> totals = sections.front().evidence;
  std::vector<std::vector<short>> came_from(sections.size(), std::vector<short>(count));
  for (std::size_t i = 1; i < sections.size(); ++i) {
    const double expected = std::abs(slope) * (sections[i].number - sections[i - 1].number);
    const double sd = std::hypot(kStepSd, kStepShareSd * expected);
    std::vector<float> costs(count);
    for (int step = 0; step < count; ++step) {
      costs[step] = static_cast<float>(2 * std::log1p(std::pow((step - expected) / sd, 2) / 3));
    }
    std::vector<float> next(count, -std::numeric_limits<float>::infinity());
    for (int to = 0; to < count; ++to) {
      for (int from = to, step = 0; from >= 0 && from < count; from -= direction, ++step) {
        const float total = totals[from] - costs[step] + sections[i].evidence[to];
        if (total <= next[to]) continue;
        next[to] = total;
        came_from[i][to] = static_cast<short>(from);
      }
    }
    totals = std::move(next);
  }
  std::vector<int> path(sections.size());
  path.back() = static_cast<int>(std::ranges::max_element(totals) - totals.begin());
  for (std::size_t i = sections.size() - 1; i > 0; --i) path[i - 1] = came_from[i][path[i]];
  return path;
}

}  // namespace

Course find_course(std::span<const Testimony> sections, const DepthGrid& grid,
                   std::optional<double> spacing_um) {
  const double given = std::abs(spacing_um.value_or(0)) / grid.step_um;
  const Line line = best_line(
      sections, spacing_um ? std::vector{given, -given} : slopes_to_try(sections, grid.count));
  return {line.slope * grid.step_um, best_path(sections, line.slope), line.evidence};
}

}  // namespace jetmatch
