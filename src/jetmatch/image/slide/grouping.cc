#include "jetmatch/image/slide/grouping.h"

#include <algorithm>
#include <functional>
#include <opencv2/imgproc.hpp>
#include <set>
#include <span>
#include <utility>

#include "jetmatch/image/mask.h"

namespace jetmatch::slide {
namespace {

// No piece of a section lies farther from the rest than this many of its own widths.
constexpr double kWidestGap = 0.8;
// With less than this share of a neighbour's area, a piece is a scrap of it. With less than this
// share of the largest section's, or this many pixels, it is debris.
constexpr double kScrap = 0.1;
constexpr double kSmallestSection = 0.04;
constexpr double kSmallestSectionPx = 50;
// Sections with less than this share of the largest piece are grouped once more, among themselves.
constexpr double kSmallSection = 0.2;
// No section is more ragged or longer than this.
constexpr double kLeastSolid = 0.55;
constexpr double kLongest = 4.4;
// Sections are about this solid, and leave at most this much stained area beside them, as a share
// of their own.
constexpr double kUsualSolid = 0.72;
constexpr double kMostElsewhere = 0.5;
// Their stain is this many times the least that counts. In a field of view with no glass, the
// densest patches only just reach it.
constexpr double kClearStain = 1.5;
// Pieces part if they then score this much more. Those that lie against each other over their whole
// width need this much more again.
constexpr double kPriceOfParting = 0.04;
constexpr double kPriceOfContact = 0.05;
// A piece with this lead is surely placed, and gives the scale of the others.
constexpr double kSureLead = 1.5;
// The fine detail of single cells is this share of their mean.
constexpr double kCellGrain = 0.2;
// So many of the largest are asked for it.
constexpr std::size_t kScaleWitnesses = 3;

// Joins the closest pair, again and again. Of pairs that touch, the longest contact goes first.
void join_neighbours(std::vector<Cluster>& clusters) {
  std::set<std::tuple<double, std::size_t, std::size_t>> pairs;
  const auto add_pairs = [&](std::size_t j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (clusters[i].area == 0) continue;
      const auto [small, large] =
          std::minmax(clusters[i], clusters[j], [](auto& a, auto& b) { return a.area < b.area; });
      const double limit = kWidestGap * small.width();
      const double gap = gap_between(large, small, limit);
      if (gap <= limit) pairs.emplace((gap + 1) / (0.1 + contact_between(large, small)), i, j);
    }
  };
  for (std::size_t j = 1; j < clusters.size(); ++j) add_pairs(j);
  while (!pairs.empty()) {
    auto [distance, large, small] = pairs.extract(pairs.begin()).value();
    if (clusters[large].area < clusters[small].area) std::swap(large, small);
    if (clusters[small].area == 0) continue;
    Cluster both = joined(clusters[large], clusters[small]);
    both.halves.push_back(std::exchange(clusters[large], {}));
    both.halves.push_back(std::exchange(clusters[small], {}));
    clusters.push_back(std::move(both));
    add_pairs(clusters.size() - 1);
  }
  std::erase_if(clusters, [](const Cluster& cluster) { return cluster.area == 0; });
}

// Sections, and the sum of their scores times their areas, less the price of parting them.
struct Grouping {
  std::vector<Cluster> sections;
  double worth = 0;
  // How many of them are surely sections.
  int sure = 0;
  // As in Resemblance, if it is one section.
  PixelPoint to_twin;
};

// Whether `other` lies where the missing hemisphere of `own` would, however far they have parted.
bool faces(PixelPoint to_twin, const Cluster& own, const Cluster& other) {
  constexpr double kLeastCosine = 0.7;
  const PixelPoint to_other{other.centre.x - own.centre.x, other.centre.y - own.centre.y};
  return dot(to_twin, to_other) > kLeastCosine * length(to_twin) * length(to_other);
}

class Grouper {
 public:
  // `plain` are the single pieces, largest first.
  Grouper(const Pieces& pieces, std::span<const Cluster> plain, const Judge& judge)
      : pieces_(pieces), judge_(judge), largest_(plain[0].area) {
    double surest = kSureLead;
    for (const Cluster& piece : plain.first(std::min(plain.size(), kScaleWitnesses))) {
      const Resemblance own = judge(tissue_of(piece, pieces), {});
      if (own.lead > surest && piece.area > largest_ / 2)
        std::tie(surest, log_scale_) = std::tie(own.lead, own.log_scale);
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is bounded by the number of pieces.
  [[nodiscard]] Grouping best_of(const Cluster& cluster) const {
    if (cluster.halves.empty()) return whole(cluster);
    const Cluster& large = cluster.halves[0];
    const Cluster& small = cluster.halves[1];
    Grouping apart = best_of(large);
    const auto gap_to = [&](const Cluster& section) {
      return gap_between(section, small, cluster.box.width + cluster.box.height);
    };
    Cluster& nearest = *std::ranges::min_element(apart.sections, {}, gap_to);
    if (small.area < kScrap * nearest.area) {
      apart.worth *= cluster.area / large.area;
      nearest = joined(nearest, small);
      return apart;
    }
    Grouping rest = best_of(small);
    if (faces(apart.to_twin, large, small) && faces(rest.to_twin, small, large))
      return {{joined(large, small)}, apart.worth + rest.worth, std::max(apart.sure, rest.sure)};
    apart.to_twin = {};
    const double price =
        kPriceOfParting + kPriceOfContact * std::min(1.0, contact_between(large, small));
    // A small section is less likely than a small piece of one.
    apart.worth +=
        rest.worth - price * std::max(2 * std::min(nearest.area, small.area), largest_ / 2);
    apart.sure += rest.sure;
    std::ranges::move(rest.sections, std::back_inserter(apart.sections));
    Grouping one = whole(cluster);
    return one.worth >= apart.worth ? one : apart;
  }

  [[nodiscard]] Grouping best_of_each(const std::vector<Cluster>& clusters) const {
    Grouping all;
    for (const Cluster& cluster : clusters) {
      Grouping own = best_of(cluster);
      all.sure += own.sure;
      std::ranges::move(own.sections, std::back_inserter(all.sections));
    }
    return all;
  }

 private:
  [[nodiscard]] Grouping whole(Cluster cluster) const {
    cluster.halves.clear();
    const Resemblance own = judge_(tissue_of(cluster, pieces_), log_scale_);
    const bool is_sure = own.lead > kSureLead && cluster.area > kScrap * largest_;
    return {{cluster}, cluster.area * own.score, is_sure ? 1 : 0, own.to_twin};
  }

  const Pieces& pieces_;
  const Judge& judge_;
  double largest_;
  std::optional<double> log_scale_;
};

bool is_cut_by_frame(const Cluster& cluster, cv::Size size) {
  const auto on_frame = [&](cv::Point p) {
    return p.x == 0 || p.y == 0 || p.x == size.width - 1 || p.y == size.height - 1;
  };
  return static_cast<double>(std::ranges::count_if(cluster.border, on_frame)) >
         0.7 * cluster.width();
}

void drop_debris(std::vector<Cluster>& clusters, const Pieces& pieces) {
  std::erase_if(clusters, [](const Cluster& c) {
    return c.area < kSmallestSectionPx ||
           (c.labels.size() == 1 && (c.solidity() < kLeastSolid || c.elongation() > kLongest));
  });
  if (clusters.empty()) return;
  std::ranges::stable_sort(clusters, std::greater(), &Cluster::area);
  const double largest = clusters[0].area;
  // A picture of one section often catches the edge of the next.
  std::erase_if(clusters, [&](const Cluster& c) {
    const bool is_haze = c.area < largest / 2 && quantile(pieces.stain, 0.5, mask_of({c}, pieces)) <
                                                     kClearStain * pieces.threshold;
    return is_haze || c.area < kSmallestSection * largest ||
           (c.area < 0.7 * largest && is_cut_by_frame(c, pieces.stain.size()));
  });
}

// Stripes and shadows come in patches too, but run off the picture. A sparse stain's patches are
// ragged, and much of it lies between
// them.
bool look_like_sections(const std::vector<Cluster>& clusters, const Pieces& pieces) {
  Mask inside = mask_of(clusters, pieces);
  if (quantile(pieces.stain, 0.5, inside) < kClearStain * pieces.threshold) return false;
  inside |= pieces.manufactured;
  double area = 0;
  double solid_area = 0;
  double cut_area = 0;
  for (const Cluster& cluster : clusters) {
    area += cluster.area;
    solid_area += cluster.area * cluster.solidity();
    if (is_cut_by_frame(cluster, inside.size())) cut_area += cluster.area;
  }
  cv::dilate(inside, inside, Mask(5, 5, 255));
  const double elsewhere = cv::countNonZero((pieces.stain > pieces.threshold) & ~inside);
  return elsewhere < kMostElsewhere * area && solid_area > kUsualSolid * area &&
         cut_area < area / 2;
}

bool are_clouds_of_cells(const std::vector<Cluster>& clusters, const Pieces& pieces) {
  const Mask inside = eroded(mask_of(clusters, pieces), 1);
  const Image grain = cv::abs(pieces.stain - blurred(pieces.stain, 1.5));
  return cv::mean(grain, inside)[0] > kCellGrain * cv::mean(pieces.stain, inside)[0];
}

}  // namespace

std::vector<Cluster> sections_among(const Pieces& pieces, const Judge& judge) {
  std::vector<Cluster> clusters = clusters_of(pieces);
  std::vector<Cluster> plain = clusters;
  drop_debris(plain, pieces);
  if (plain.empty() || !look_like_sections(plain, pieces)) return {};
  join_neighbours(clusters);
  drop_debris(clusters, pieces);
  if (plain.size() == 1 || clusters.empty()) return clusters;

  const Grouper grouper(pieces, plain, judge);
  Grouping all = grouper.best_of_each(clusters);
  // The pieces of a small section may each have been joined to a large neighbour first.
  const auto first_small = std::stable_partition(
      all.sections.begin(), all.sections.end(),
      [&](const Cluster& c) { return c.area > kSmallSection * plain[0].area; });
  std::vector<Cluster> small(first_small, all.sections.end());
  all.sections.erase(first_small, all.sections.end());
  for (Cluster& cluster : small) cluster.halves.clear();
  join_neighbours(small);
  std::ranges::move(grouper.best_of_each(small).sections, std::back_inserter(all.sections));
  drop_debris(all.sections, pieces);
  // Most pictures are of one section, however torn. It takes two sure ones to make a slide, or more
  // pieces than a section breaks into.
  if (2 * all.sure <= std::ssize(all.sections) && are_clouds_of_cells(all.sections, pieces))
    return {};
  return all.sure >= 2 || std::ssize(all.sections) > kMostBrokenPieces ? all.sections : clusters;
}

}  // namespace jetmatch::slide
