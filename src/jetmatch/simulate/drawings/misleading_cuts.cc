#include "jetmatch/simulate/drawings/misleading_cuts.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <utility>

#include "jetmatch/simulate/drawings/vertices.h"

namespace jetmatch {
namespace {

// Lengths are in sides of the picture.
// Against an even cut: the least that an end loses, at a concavity and elsewhere, and the least
// that a span keeps unless it goes altogether. Freer cuts leave some parts nearly whole.
constexpr double kLeastConcaveCut = 0.9;
constexpr double kLeastCut = 0.35;
constexpr double kLeastKept = 0.5;
// The eye joins two ends less readily as they lie farther apart, as the arc between them turns, and
// above all as they miss a common circle. These are where each falls to 1/e.
constexpr double kBridgeLength = 0.25;
constexpr double kBridgeTurn = to_radians(80);
constexpr double kBridgeMiss = to_radians(25);
// Spans that face each other within this angle are one line.
constexpr double kSameLineTurn = to_radians(20);
// What a bridge is worth: between parts or across a concavity; within a part; where they did join.
constexpr double kFalseOutline = 2;
constexpr double kFalseEdge = 1;
constexpr double kTrueLine = -2;
// A piece shorter than this shows no direction but still marks the outline. It costs up to a
// bridge.
constexpr double kSpeck = 0.03;
// The search: neighbours that an end may join; moves; and moves times spans, which bounds the time.
constexpr std::ptrdiff_t kNeighbours = 24;
constexpr int kMovesPerSpan = 600;
constexpr int kMostWork = 20'000'000;
// At its start and its end: the temperature, in bridges; and the relative error in the length
// deleted that costs one bridge. The gaps' length may be kGapSlack times as far off.
constexpr std::array kTemperature = {0.7, 0.01};
constexpr std::array kTolerance = {0.1, 0.004};
constexpr double kGapSlack = 3;
// A dense drawing has more to gain from an error, so it pays a bridge for each so many spans.
constexpr double kSpansPerBridge = 40;

// Where a line stops, and the unit direction in which it would go on.
struct Tip {
  PixelPoint at;
  PixelPoint onwards;
};

Tip tip_of(const Span& span, std::size_t side, int cut) {
  // Long enough to smooth over the straight pieces of a curve.
  constexpr int kArmSteps = 5;
  const auto point = [&](int i) { return span.points[side == 0 ? i : span.steps() - i]; };
  const PixelPoint arm = point(cut) - point(std::min(cut + kArmSteps, span.steps()));
  return {point(cut), 1 / std::max(length(arm), 1e-12) * arm};
}

// How readily two ends are seen as one line, 0..1.
double bridge(const Tip& a, const Tip& b) {
  const PixelPoint chord = b.at - a.at;
  const double distance = length(chord);
  if (distance < kTouching) return 0;
  if (dot(a.onwards, chord) <= 0 || dot(b.onwards, chord) >= 0) return 0;
  const double leaving = turn_between(a.onwards, chord);
  const double arriving = turn_between(chord, -1 * b.onwards);
  return std::exp(-std::pow((leaving + arriving) / kBridgeTurn, 2) -
                  std::pow((leaving - arriving) / kBridgeMiss, 2) -
                  std::pow(distance / kBridgeLength, 2));
}

// Anneals the cuts. End 2n is the first of span n, and 2n + 1 its last.
class Cutter {
 public:
  Cutter(const std::vector<Span>& spans, const std::vector<bool>& concave, double fraction)
      : spans_(spans),
        concave_(concave),
        fraction_(fraction),
        neighbours_(2 * spans.size()),
        tips_(2 * spans.size()),
        cuts_(spans.size()) {
    for (std::size_t s = 0; s < spans.size(); ++s) {
      steps_.push_back(contour_length(spans[s].points) / spans[s].steps());
      const double gap = fraction * steps_[s] * spans[s].steps();
      wanted_loss_ += gap;
      wanted_depth_ += gap * gap / 4;
      const int both = std::clamp(cvRound((wanted_loss_ - loss_) / steps_[s]), 0, spans[s].steps());
      set(s, {both / 2, both - both / 2});
    }
    find_neighbours();
  }

  std::vector<Cuts> anneal() {
    if (wanted_loss_ == 0) return cuts_;
    cv::RNG random(1);
    const int count = static_cast<int>(spans_.size());
    const int moves = std::min(kMovesPerSpan * count, kMostWork / count);
    const double stiffness = std::max(1.0, count / kSpansPerBridge);
    double error = squared_error();
    for (int move = 0; move < moves; ++move) {
      const auto now = [&](std::array<double, 2> range) {
        return range[0] * std::pow(range[1] / range[0], static_cast<double>(move) / moves);
      };
      const std::size_t s = random.uniform(0, count);
      const Cuts before = cuts_[s];
      const Cuts after = proposal(s, random);
      if (after == before) continue;
      const double worth_before = worth_of(s);
      set(s, after);
      const double new_error = squared_error();
      const double gain = worth_of(s) - worth_before -
                          stiffness * (new_error - error) / std::pow(now(kTolerance), 2);
      if (gain > now(kTemperature) * std::log(random.uniform(0.0, 1.0))) {
        error = new_error;
      } else {
        set(s, before);
      }
    }
    return cuts_;
  }

 private:
  struct Neighbour {
    std::size_t end;
    double worth;
  };

  [[nodiscard]] int kept_steps(std::size_t s) const {
    return spans_[s].steps() - cuts_[s][0] - cuts_[s][1];
  }

  void set(std::size_t s, Cuts cuts) {
    loss_ += steps_[s] * (cuts[0] + cuts[1] - cuts_[s][0] - cuts_[s][1]);
    cuts_[s] = cuts;
    for (const std::size_t side : {0, 1}) tips_[2 * s + side] = tip_of(spans_[s], side, cuts[side]);
  }

  // The span goes, or comes back anywhere; or one end moves, or both slide. Unchanged if that
  // fails.
  [[nodiscard]] Cuts proposal(std::size_t s, cv::RNG& random) const {
    const Span& span = spans_[s];
    const int steps = span.steps();
    const int kind = random.uniform(0, 8);
    Cuts cuts = cuts_[s];
    if (kept_steps(s) == 0) {
      for (int& cut : cuts) cut = cvRound(steps * fraction_ * random.uniform(0.0, 1.0));
    } else if (kind == 0) {
      return {steps, 0};
    } else {
      const int shift = cvRound(steps * std::pow(random.uniform(-1.0, 1.0), 3) / 2);
      cuts[kind % 2] += shift;
      if (kind > 4) cuts[1 - kind % 2] -= shift;
    }
    for (const std::size_t side : {0, 1}) {
      const double least = concave_[span.joints[side]] ? kLeastConcaveCut : kLeastCut;
      if (cuts[side] < least * fraction_ * steps / 2) return cuts_[s];
    }
    return steps - cuts[0] - cuts[1] < kLeastKept * (1 - fraction_) * steps ? cuts_[s] : cuts;
  }

  [[nodiscard]] double worth_of_joining(std::size_t a, std::size_t b) const {
    const Span& first = spans_[a / 2];
    const Span& second = spans_[b / 2];
    if (first.part != second.part) return kFalseOutline;
    const std::size_t joint = first.joints[a % 2];
    const bool met = joint == second.joints[b % 2];
    const Tip from = tip_of(first, a % 2, 0);
    const Tip to = tip_of(second, b % 2, 0);
    const bool in_line =
        std::abs(turn_between(from.onwards, -1 * to.onwards)) < kSameLineTurn &&
        (met || std::abs(turn_between(from.onwards, to.at - from.at)) < kSameLineTurn);
    if (in_line || a / 2 == b / 2) return kTrueLine;
    if (!met) return kFalseEdge;
    return concave_[joint] ? kFalseOutline : kTrueLine;
  }

  void find_neighbours() {
    std::vector<std::pair<double, std::size_t>> near;
    for (std::size_t a = 0; a < tips_.size(); ++a) {
      near.clear();
      for (std::size_t b = 0; b < tips_.size(); ++b) {
        const PixelPoint chord = tips_[b].at - tips_[a].at;
        if (a / 2 != b / 2 && dot(chord, tips_[a].onwards) > 0)
          near.emplace_back(dot(chord, chord), b);
      }
      const auto last = near.begin() + std::min(kNeighbours, std::ssize(near));
      std::partial_sort(near.begin(), last, near.end());
      for (auto one = near.begin(); one != last; ++one) {
        const std::size_t b = one->second;
        if (std::ranges::count(neighbours_[a], b, &Neighbour::end) > 0) continue;
        neighbours_[a].push_back({b, worth_of_joining(a, b)});
        neighbours_[b].push_back({a, neighbours_[a].back().worth});
      }
    }
  }

  // A short piece leads the eye less than a long one.
  [[nodiscard]] double strength(std::size_t s) const {
    return std::min(1.0, kept_steps(s) * steps_[s] / kSpeck);
  }

  [[nodiscard]] double worth_of(std::size_t s) const {
    if (kept_steps(s) == 0) return 0;
    double sum = 0;
    for (const std::size_t end : {2 * s, 2 * s + 1}) {
      for (const auto& [other, worth] : neighbours_[end]) {
        if (kept_steps(other / 2) > 0)
          sum += worth * strength(other / 2) * bridge(tips_[end], tips_[other]);
      }
    }
    return strength(s) * sum - (1 - strength(s));
  }

  // The distance along the contour to the nearest ink, summed over all that is deleted. A gap of
  // length g gives g² / 4.
  [[nodiscard]] double depth() {
    // No joint is farther from ink than this, and so a figure that is all gone has a depth too.
    constexpr double kDeepest = 1;
    to_ink_.assign(concave_.size(), kDeepest);
    gone_.clear();
    for (std::size_t s = 0; s < spans_.size(); ++s) {
      if (kept_steps(s) == 0) gone_.push_back(s);
      for (std::size_t side = 0; side < 2 && kept_steps(s) > 0; ++side) {
        double& joint = to_ink_[spans_[s].joints[side]];
        joint = std::min(joint, cuts_[s][side] * steps_[s]);
      }
    }
    for (bool changed = true; std::exchange(changed, false);) {
      for (const std::size_t s : gone_) {
        for (const std::size_t side : {0, 1}) {
          const double through =
              to_ink_[spans_[s].joints[1 - side]] + spans_[s].steps() * steps_[s];
          double& joint = to_ink_[spans_[s].joints[side]];
          changed = changed || through < joint;
          joint = std::min(joint, through);
        }
      }
    }
    // Of a stretch whose ends are `a` and `b` from ink.
    const auto between = [](double a, double stretch, double b) {
      return (a + stretch + b) * (a + stretch + b) / 4 - (a * a + b * b) / 2;
    };
    double sum = 0;
    for (std::size_t s = 0; s < spans_.size(); ++s) {
      const double first = to_ink_[spans_[s].joints[0]];
      const double last = to_ink_[spans_[s].joints[1]];
      sum += kept_steps(s) == 0 ? between(first, spans_[s].steps() * steps_[s], last)
                                : between(first, cuts_[s][0] * steps_[s], 0) +
                                      between(0, cuts_[s][1] * steps_[s], last);
    }
    return sum;
  }

  [[nodiscard]] double squared_error() {
    return std::pow(loss_ / wanted_loss_ - 1, 2) +
           std::pow((depth() / wanted_depth_ - 1) / kGapSlack, 2);
  }

  const std::vector<Span>& spans_;
  const std::vector<bool>& concave_;
  double fraction_;
  std::vector<std::vector<Neighbour>> neighbours_;
  std::vector<Tip> tips_;
  std::vector<Cuts> cuts_;
  // The length of one step of each span.
  std::vector<double> steps_;
  double loss_ = 0;
  // What gaps in the middles of the spans give.
  double wanted_loss_ = 0;
  double wanted_depth_ = 0;
  // Scratch space of depth().
  std::vector<double> to_ink_;
  std::vector<std::size_t> gone_;
};

}  // namespace

std::vector<Cuts> misleading_cuts(const std::vector<Span>& spans, const std::vector<bool>& concave,
                                  double fraction) {
  return Cutter(spans, concave, fraction).anneal();
}

}  // namespace jetmatch
