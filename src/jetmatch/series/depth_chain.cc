#include "jetmatch/series/depth_chain.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "jetmatch/base/statistics.h"

namespace jetmatch {
namespace {

using Curve = Eigen::ArrayXf;

// Between two sections: the chance that some were lost without a number, and how many on average.
constexpr float kLossChance = 0.02F;
constexpr double kMeanLost = 2;
// The chance that the next lies anywhere, as on a slide that is out of order.
constexpr float kRestartChance = 0.0005F;
// No likelihood is less than this share of its mean, which also keeps floats from underflowing.
constexpr float kLeastLikelihood = 1e-9F;
// In steps of the grid. It keeps absurd numbers and spacings finite.
constexpr double kFarthest = 1e6;
// What an order must explain beyond chance, in nats, since its spacing is chosen to fit.
constexpr double kPriceOfOrder = 1;
// Brains shrink, so a given spacing holds to this share. Ignoring it costs these nats.
constexpr double kGivenSpacingSd = 0.05;
constexpr double kPriceOfOtherSpacing = 5;

// What a whole series shares. Lengths are in steps of the grid.
struct Traits {
  // Per unit of number.
  double spacing = 0;
  // The deviation of a usual step, as a share of it.
  double unevenness = 0.25;
  // The chance that a section is astray, and again that two neighbours are swapped.
  double strays = 0.02;
  // How much wider the sections' errors are than their testimonies claim.
  double scatter = 1;
};

double log_prior(const Traits& traits, std::optional<double> given_spacing) {
  const auto near = [](double value, double usual, double log_sd) {
    return -std::pow(std::log(std::abs(value / usual)) / log_sd, 2) / 2;
  };
  // Most series are cut evenly and mounted in order.
  const double usual = near(traits.unevenness, 0.08, 1.3) + near(traits.strays, 0.015, 1) +
                       near(traits.scatter, 1, 0.25);
  if (!given_spacing) return usual;
  return usual + kPriceOfOrder +
         std::max(near(traits.spacing, *given_spacing, kGivenSpacingSd), -kPriceOfOtherSpacing);
}

// With a mean of 1, so that a section that says nothing has 1 everywhere.
Curve likelihood_of(const Testimony& section, double scatter) {
  const auto logs = Curve::Map(section.log_likelihood.data(), std::ssize(section.log_likelihood));
  Curve curve = ((logs - logs.maxCoeff()) / (scatter * scatter)).max(-40).exp();
  curve = curve / curve.mean() + kLeastLikelihood;
  curve.head(section.unknown_depths) = curve.head(section.unknown_depths).max(1);
  curve.tail(section.unknown_depths) = curve.tail(section.unknown_depths).max(1);
  return curve;
}

// Adds `from`, moved by `steps` and weighed.
void add_moved(Curve& sum, const Curve& from, long steps, float weight = 1) {
  const long kept = from.size() - std::abs(steps);
  if (kept <= 0) return;
  sum.segment(std::max(steps, 0L), kept) += weight * from.segment(std::max(-steps, 0L), kept);
}

Curve moved(const Curve& from, long steps) {
  Curve result = Curve::Zero(from.size());
  add_moved(result, from, steps);
  return result;
}

// The distribution of the distance from one section to the next, which is never backwards.
class Stride {
 public:
  Stride(double mean, double sd, double mean_loss, long longest)
      : keeping_(static_cast<float>(std::exp(-1 / mean_loss))) {
    // Each sample is shared between two steps of the grid, so that a short stride keeps its mean.
    const int samples = static_cast<int>(std::clamp(4 * sd, 4.0, static_cast<double>(longest)));
    double total = 0;
    for (int k = -samples; k <= samples; ++k) {
      const double deviations = 3.0 * k / samples;
      const double at = std::clamp(mean + deviations * sd, 0.0, static_cast<double>(longest));
      const double weight = std::exp(-deviations * deviations / 2);
      const auto below = static_cast<long>(at);
      weights_[below] += weight * (1 - (at - static_cast<double>(below)));
      weights_[below + 1] += weight * (at - static_cast<double>(below));
      total += weight;
    }
    for (auto& [steps, weight] : weights_) weight /= total;
  }

  // `direction` is 1 or -1.
  [[nodiscard]] Curve from(const Curve& start, long direction) const {
    Curve end = Curve::Zero(start.size());
    for (const auto& [steps, weight] : weights_)
      add_moved(end, start, direction * steps, static_cast<float>(weight));
    const float restart = kRestartChance * start.mean();
    float lost = restart;
    for (long i = direction > 0 ? 0 : end.size() - 1; i >= 0 && i < end.size(); i += direction) {
      lost = keeping_ * lost + (1 - keeping_) * (end[i] + restart);
      end[i] += kLossChance * (lost - end[i]) + restart;
    }
    return end;
  }

 private:
  std::map<long, double> weights_;
  float keeping_;
};

// The chances of the depth of one number: with its section settled, and with that section lying in
// the place of the next one, which must then lie here.
struct Message {
  Curve settled;
  Curve swapped;
};

class Chain {
 public:
  Chain(std::span<const Testimony> sections, double usual_gap, const Traits& traits)
      : sections_(sections),
        traits_(traits),
        depths_(std::ssize(sections[0].log_likelihood)),
        usual_(std::min(std::abs(traits.spacing) * usual_gap, kFarthest)) {}

  // Passes along the series, either way, and calls visit(section, what those before it say).
  // Returns the log-likelihood of the series, against that of no order.
  template <class Visit>
  double pass(bool backwards, const Visit& visit) {
    const long count = std::ssize(sections_);
    const long way = backwards ? -1 : 1;
    const auto strays = static_cast<float>(traits_.strays);
    Message before{Curve::Constant(depths_, 1.0F / static_cast<float>(depths_)),
                   Curve::Zero(depths_)};
    double total = 0;
    for (long i = backwards ? count - 1 : 0;; i += way) {
      visit(i, before);
      const Curve seen = appearance(i);
      Curve settled = before.settled * ((1 - 2 * strays) * seen + strays) +
                      before.swapped * moved(seen, steps_between(i - way, i));
      if (i + way < 0 || i + way == count) return total + std::log(settled.sum());
      const Curve swapped = before.settled * strays * moved(seen, steps_between(i + way, i));
      const float sum = settled.sum() + swapped.sum();
      total += std::log(sum);
      const Stride& stride = stride_for(std::abs(sections_[i + way].number - sections_[i].number));
      const long direction = traits_.spacing < 0 ? -way : way;
      before = {stride.from(settled / sum, direction), stride.from(swapped / sum, direction)};
    }
  }

  [[nodiscard]] std::vector<DepthBelief> beliefs(const DepthGrid& grid) {
    std::vector<Message> earlier(sections_.size());
    pass(false, [&](long i, const Message& message) { earlier[i] = message; });
    std::vector<DepthBelief> result(sections_.size());
    pass(true, [&](long i, const Message& later) { result[i] = join(i, earlier[i], later, grid); });
    return result;
  }

 private:
  // The likelihood of section `i` lying at each depth, whether or not it is sound.
  [[nodiscard]] Curve appearance(long i) const {
    const auto soundness = static_cast<float>(sections_[i].soundness);
    return soundness * likelihood_of(sections_[i], traits_.scatter) + (1 - soundness);
  }

  [[nodiscard]] long steps_between(long from, long to) const {
    if (from < 0 || from >= std::ssize(sections_)) return 0;
    const double steps = traits_.spacing * (sections_[to].number - sections_[from].number);
    return std::lround(std::clamp(steps, -kFarthest, kFarthest));
  }

  const Stride& stride_for(double numbers) {
    const double mean = std::min(std::abs(traits_.spacing) * numbers, kFarthest);
    const double sd = traits_.unevenness * std::sqrt(usual_ * std::max(mean, usual_));
    return strides_.try_emplace(numbers, mean, sd, kMeanLost * usual_, depths_).first->second;
  }

  [[nodiscard]] DepthBelief join(long i, const Message& earlier, const Message& later,
                                 const DepthGrid& grid) const {
    const auto strays = static_cast<float>(traits_.strays);
    const Curve expected = earlier.settled * later.settled;
    const Curve in_place = (1 - 2 * strays) * expected;
    const Curve elsewhere = moved(earlier.swapped * later.settled, -steps_between(i - 1, i)) +
                            moved(later.swapped * earlier.settled, -steps_between(i + 1, i)) +
                            strays * expected.mean();
    const Curve seen = appearance(i);
    const Curve joint = (in_place + elsewhere) * seen;
    const float total = joint.sum();
    const Curve posterior = joint / total;
    long likeliest = 0;
    expected.maxCoeff(&likeliest);
    return {.posterior = {posterior.begin(), posterior.end()},
            .astray = (elsewhere * seen).sum() / total,
            .soundness = 1 - (1 - sections_[i].soundness) * (in_place + elsewhere).sum() / total,
            .expected_um = grid.at(static_cast<int>(likeliest))};
  }

  std::span<const Testimony> sections_;
  Traits traits_;
  long depths_;
  // The length of a usual stride.
  double usual_;
  std::map<double, Stride> strides_;
};

double usual_gap_of(std::span<const Testimony> sections) {
  std::vector<double> gaps;
  for (std::size_t i = 1; i < sections.size(); ++i) {
    if (const double gap = sections[i].number - sections[i - 1].number; gap > 0)
      gaps.push_back(gap);
  }
  return median_of(gaps);
}

// From all sections at one depth to a series twice as long as the brain.
std::vector<Traits> first_guesses(std::span<const Testimony> sections, int depths,
                                  std::optional<double> given) {
  // One mistyped number may lie anywhere, so only the middle of the series counts.
  const std::size_t skipped = sections.size() / 5;
  double span = sections[sections.size() - 1 - skipped].number - sections[skipped].number;
  if (span == 0) span = sections.back().number - sections.front().number;
  std::vector<Traits> guesses;
  for (const double sign : {1, -1}) {
    if (given) guesses.push_back({sign * *given});
    for (double length = depths; length > 2; length /= 1.25)
      guesses.push_back({sign * length / span});
  }
  return guesses;
}

std::vector<Traits> neighbours_of(const Traits& traits, double reach) {
  std::vector<Traits> neighbours;
  for (const auto& [trait, log_step] : {std::pair{&Traits::spacing, 0.1},
                                        {&Traits::unevenness, 1.0},
                                        {&Traits::strays, 1.0},
                                        {&Traits::scatter, 0.4}}) {
    for (const double sign : {1, -1})
      neighbours.emplace_back(traits).*trait *= std::exp(sign * reach * log_step);
  }
  std::erase_if(neighbours, [](const Traits& t) { return t.strays > 0.15 || t.unevenness > 0.8; });
  return neighbours;
}

}  // namespace

DepthBelief belief_alone(const Testimony& section) {
  const Curve likelihood = likelihood_of(section, 1);
  const Curve posterior = likelihood / likelihood.sum();
  return {.posterior = {posterior.begin(), posterior.end()}, .soundness = section.soundness};
}

std::optional<ChainPosterior> infer_depths(std::span<const Testimony> sections,
                                           const DepthGrid& grid, std::optional<double> spacing_um,
                                           Run& run) {
  std::optional<double> given;
  if (spacing_um) given = std::abs(*spacing_um) / grid.step_um;
  const double usual_gap = usual_gap_of(sections);
  Traits best;
  double evidence = -HUGE_VAL;
  const auto improve = [&](const std::vector<Traits>& tried) {
    std::vector<double> evidences(tried.size());
    run.for_each(tried.size(), [&](std::size_t i) {
      evidences[i] = log_prior(tried[i], given) +
                     Chain(sections, usual_gap, tried[i]).pass(false, [](long, const Message&) {});
    });
    const auto most = std::ranges::max_element(evidences);
    if (!(*most > evidence)) return false;
    evidence = *most;
    best = tried[most - evidences.begin()];
    return true;
  };
  improve(first_guesses(sections, grid.count, given));
  for (const double reach : {1.0, 0.3, 0.1, 0.03}) {
    while (improve(neighbours_of(best, reach))) continue;
  }
  if (evidence < kPriceOfOrder) return std::nullopt;

  ChainPosterior result{best.spacing * grid.step_um,
                        Chain(sections, usual_gap, best).beliefs(grid)};
  // An order that most sections leave is none.
  if (median_of(measured(result.sections, [](const auto& s) { return s.astray; })) > 0.5)
    return std::nullopt;
  return result;
}

}  // namespace jetmatch
