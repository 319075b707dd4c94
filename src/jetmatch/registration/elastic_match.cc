#include "jetmatch/registration/elastic_match.h"

#include "jetmatch/registration/search_grid.h"
#include "jetmatch/registration/springs.h"

namespace jetmatch {
namespace {

// The lattice is first matched slack and then stiffened in these fractions of its stiffness. A
// stiff lattice cannot get far by moving one node at a time, and a slack one alone finds chance
// likenesses; stiffening pulls those strays back to where their neighbours agree.
constexpr std::array kStiffening = {1.0 / 64, 1.0 / 16, 1.0 / 4};
// A quick match makes one slack sweep in their place.
constexpr double kQuickStiffening = 1.0 / 8;
// Sweeps over all nodes at each stiffness. More lowered the cost by under 0.1%.
constexpr int kSweepsPerStiffness = 2;
// Bounds the time of a refinement whose nodes keep creeping, in sweeps for each step size.
constexpr int kMostSweeps = 40;

// A lattice part-way through the search.
struct Layout {
  std::vector<PixelPoint> nodes;
  // Weight times similarity at each node.
  std::vector<float> gains;
};

class ElasticSearch {
 public:
  ElasticSearch(const Graph& model, const JetField& target, std::span<const PixelPoint> start,
                std::span<const PixelPoint> rest, const ElasticOptions& options)
      : model_(model),
        target_(target),
        start_(start),
        options_(options),
        springs_(model.lattice, rest, options.strain),
        grid_(target, options.reach, options.step),
        costs_(grid_.size()) {
    tabulate();
  }

  std::vector<PixelPoint> run() {
    Layout direct{{start_.begin(), start_.end()}, std::vector<float>(start_.size())};
    for (int node = 0; node < model_.size(); ++node) direct.gains[node] = gain(node, start_[node]);
    if (options_.effort == Effort::kQuick) {
      leap(direct, kQuickStiffening * options_.stiffness, 1);
      leap(direct, options_.stiffness);
      return std::move(direct.nodes);
    }
    Layout stiffened = direct;
    for (const double fraction : kStiffening) leap(stiffened, fraction * options_.stiffness);
    leap(stiffened, options_.stiffness);
    leap(direct, options_.stiffness);

    // Whole cells strain a lattice needlessly, so the two are only judged after a first refinement.
    double step = grid_.step() / 2.0;
    if (step >= options_.precision) {
      creep(direct, step);
      creep(stiffened, step);
    }
    Layout& best = cost(stiffened) < cost(direct) ? stiffened : direct;
    for (step /= 2; step >= options_.precision && step > 0; step /= 2) creep(best, step);
    return std::move(best.nodes);
  }

 private:
  [[nodiscard]] bool missing(int node) const { return model_.weights[node] <= 0; }

  [[nodiscard]] float gain(int node, PixelPoint position) const {
    return missing(node) ? 0
                         : model_.weights[node] * target_.similarity(model_.jet(node), position);
  }

  [[nodiscard]] double cost(const Layout& layout) const {
    double sum = options_.stiffness * springs_.strain(layout.nodes);
    for (const float node_gain : layout.gains) sum -= node_gain;
    return sum;
  }

  [[nodiscard]] std::span<float> table(int node) {
    return {&tables_[node * grid_.size()], grid_.size()};
  }

  // For each node, minus its gain at every place of the grid; infinite beyond its reach.
  void tabulate() {
    for (int row = 0; row < grid_.side(); ++row) {
      for (int column = 0; column < grid_.side(); ++column) {
        x_.push_back(static_cast<float>(column * grid_.step()));
        y_.push_back(static_cast<float>(row * grid_.step()));
      }
    }
    tables_.resize(model_.size() * grid_.size());
    firsts_.resize(model_.size());
    const auto reach = static_cast<float>(options_.reach);
    for (int node = 0; node < model_.size(); ++node) {
      if (missing(node)) continue;
      const std::span<float> costs = table(node);
      firsts_[node] = grid_.measure(model_.jet(node), start_[node], costs);
      const auto dx = static_cast<float>(firsts_[node].x - start_[node].x);
      const auto dy = static_cast<float>(firsts_[node].y - start_[node].y);
      const float weight = model_.weights[node];
      for (std::size_t i = 0; i < costs.size(); ++i) {
        const float move = std::max(std::abs(x_[i] + dx), std::abs(y_[i] + dy));
        costs[i] = (move > reach ? HUGE_VALF : 0) - weight * costs[i];
      }
    }
  }

  // Calls improve(node), to and fro, on nodes that moved or whose neighbours did, until none does.
  template <class Improve>
  void sweep(int most_sweeps, const Improve& improve) {
    const int count = model_.size();
    unsettled_.assign(count, 1);
    bool moved = true;
    for (int pass = 0; moved && pass < most_sweeps; ++pass) {
      moved = false;
      for (int i = 0; i < count; ++i) {
        const int node = pass % 2 == 0 ? i : count - 1 - i;
        if (unsettled_[node] == 0) continue;
        unsettled_[node] = improve(node);
        if (unsettled_[node] == 0) continue;
        for (const Springs::Spring& spring : springs_.of(node)) unsettled_[spring.other] = 1;
        moved = true;
      }
    }
  }

  // Moves a missing node to where its neighbours want it. False if that is less than `least_px`.
  bool follow(Layout& layout, int node, double least_px) const {
    const PixelPoint wish = springs_.relaxed(node, layout.nodes) - start_[node];
    const PixelPoint before = layout.nodes[node];
    layout.nodes[node] =
        start_[node] + PixelPoint{std::clamp(wish.x, -options_.reach, options_.reach),
                                  std::clamp(wish.y, -options_.reach, options_.reach)};
    return length(layout.nodes[node] - before) >= least_px;
  }

  // Each node in turn takes the best place of its whole grid.
  void leap(Layout& layout, double stiffness, int sweeps = kSweepsPerStiffness) {
    sweep(sweeps, [&](int node) {
      if (missing(node)) return follow(layout, node, options_.precision);
      const auto now = static_cast<float>(
          stiffness * springs_.strain(node, layout.nodes[node], layout.nodes) - layout.gains[node]);
      const std::size_t best = springs_.cheapest(
          node, firsts_[node], {x_.data(), y_.data(), table(node).data(), grid_.size()},
          layout.nodes, static_cast<float>(stiffness), now - static_cast<float>(kLeastGain),
          costs_);
      if (best == costs_.size()) return false;
      layout.nodes[node] = firsts_[node] + PixelPoint{x_[best], y_[best]};
      layout.gains[node] = -table(node)[best];
      return true;
    });
  }

  // Each node in turn takes a step of `step_px`, while that pays.
  void creep(Layout& layout, double step_px) {
    sweep(kMostSweeps, [&](int node) {
      if (missing(node)) return follow(layout, node, step_px / 4);
      bool moved = false;
      double strain = springs_.strain(node, layout.nodes[node], layout.nodes);
      for (std::size_t way = 0; way < kCompass.size(); ++way) {
        const PixelPoint there = layout.nodes[node] + step_px * kCompass[way];
        if (!within_reach(there - start_[node], options_.reach)) continue;
        const double strain_there = springs_.strain(node, there, layout.nodes);
        const double needed =
            layout.gains[node] + options_.stiffness * (strain_there - strain) + kLeastGain;
        if (needed >= model_.weights[node]) continue;
        const float gain_there = gain(node, there);
        if (gain_there <= needed) continue;
        layout.nodes[node] = there;
        layout.gains[node] = gain_there;
        strain = strain_there;
        moved = true;
        way |= 1;  // Skips the way back.
      }
      return moved;
    });
  }

  const Graph& model_;
  const JetField& target_;
  std::span<const PixelPoint> start_;
  ElasticOptions options_;
  Springs springs_;
  SearchGrid grid_;
  // The places of the grid, from its first; and each node's first place and table.
  std::vector<float> x_;
  std::vector<float> y_;
  std::vector<PixelPoint> firsts_;
  std::vector<float> tables_;
  std::vector<float> costs_;
  std::vector<char> unsettled_;
};

void require_all_nodes(const Graph& model, std::span<const PixelPoint> nodes) {
  if (std::ssize(nodes) != model.size()) {
    throw std::invalid_argument("a match needs one position for each node of the graph");
  }
}

}  // namespace

GraphMatch match_elastic(const Graph& model, const JetField& target, const Affine2& start,
                         const ElasticOptions& options) {
  const std::vector<PixelPoint> nodes = mapped_nodes(model.lattice, start);
  if (turns_or_mirrors(start)) return match_elastic(steered(model, start), target, nodes, options);
  return match_elastic(model, target, nodes, options);
}

GraphMatch match_elastic(const Graph& model, const JetField& target,
                         std::span<const PixelPoint> start, const ElasticOptions& options,
                         std::span<const PixelPoint> rest) {
  if (rest.empty()) rest = start;
  require_comparable(model, target);
  require_all_nodes(model, start);
  require_all_nodes(model, rest);
  return assess_match(model, target, ElasticSearch(model, target, start, rest, options).run(), rest,
                      options);
}

GraphMatch assess_match(const Graph& model, const JetField& target, std::vector<PixelPoint> nodes,
                        std::span<const PixelPoint> rest, const ElasticOptions& options) {
  require_comparable(model, target);
  require_all_nodes(model, nodes);
  require_all_nodes(model, rest);
  GraphMatch match{.nodes = std::move(nodes), .node_similarity = std::vector<float>(model.size())};
  double gain = 0;
  double weight = 0;
  for (int node = 0; node < model.size(); ++node) {
    if (model.weights[node] <= 0) continue;
    match.node_similarity[node] = target.similarity(model.jet(node), match.nodes[node]);
    gain += model.weights[node] * match.node_similarity[node];
    weight += model.weights[node];
  }
  const Springs springs(model.lattice, rest, options.strain);
  const double strain = springs.strain(match.nodes);
  match.similarity = weight > 0 ? gain / weight : 0;
  match.strain = springs.edges() > 0 ? strain / static_cast<double>(springs.edges()) : 0;
  match.cost = options.stiffness * strain - gain;
  return match;
}

}  // namespace jetmatch
