#include "jetmatch/stacking/solve.h"

#include <opencv2/core.hpp>

#include "jetmatch/series/chain.h"

namespace jetmatch::serial {
namespace {

// No link is trusted beyond this, in the pixels that it was measured at.
constexpr double kLeastError = 0.1;
// A link counts half when the solution misses it by this many of its standard errors. The steps
// start wide, since the first solution is pulled about by any wrong links.
constexpr std::array kTolerances = {30.0, 15.0, 8.0, 4.0, 3.0, 3.0};
// A bend may shrink a cell to this share of its area.
constexpr double kLeastArea = 0.3;

double variance_of(const Link& link) {
  return std::pow(link.motion.error, 2) + std::pow(kLeastError * link.pixel, 2);
}

std::vector<Tie> ties_of(std::span<const Link> links, std::span<const double> reliance) {
  std::vector<Tie> ties;
  for (const Link& link : links) {
    ties.push_back({link.first, link.second,
                    reliance[link.first] * reliance[link.second] / variance_of(link)});
  }
  return ties;
}

void reshape(const Slice& slice, const Shape& change, Piece& pose) {
  pose.affine = map_of(change, pose.affine(slice.centre)) * pose.affine;
}

// A stretch is worth keeping only as far as it stands out from the error of the links that measured
// it (a non-negative garrote). Without evidence, a freer model then gives the rigid answer.
void keep_evident_stretches(const Series& series, std::span<const Link> links,
                            std::span<Piece> poses) {
  std::vector<double> variances(poses.size(), HUGE_VAL);
  for (const Link& link : links) {
    for (const int end : {link.first, link.second})
      variances[end] =
          std::min(variances[end], variance_of(link) / std::pow(link.motion.radius, 2));
  }
  for (int i = 0; i < series.size(); ++i) {
    const auto [turn, size, wide, diagonal] = shape_of(poses[i].affine);
    const double squared = size * size + wide * wide + diagonal * diagonal;
    const double undone = squared > variances[i] ? variances[i] / squared : 1;
    reshape(series.slices[i], {0, -undone * size, -undone * wide, -undone * diagonal}, poses[i]);
  }
}

// Each of the two steps adds to `misses` the squared distance by which it still misses each link.
void solve_shapes(const Series& series, std::span<const Link> links, std::span<const Tie> ties,
                  std::span<const double> reliance, Model model, std::span<Piece> poses,
                  std::span<double> misses) {
  const int terms = free_shape_terms(model);
  if (terms == 0) return;
  cv::Mat1d differences(static_cast<int>(links.size()), terms);
  for (int k = 0; k < differences.rows; ++k) {
    std::copy_n(shape_of(leftover(links[k], poses)).begin(), terms, differences[k]);
  }
  const cv::Mat1d changes = solve_differences(series.size(), ties, differences);
  for (int k = 0; k < differences.rows; ++k) {
    const Link& link = links[k];
    for (int term = 0; term < terms; ++term) {
      const double miss =
          differences(k, term) - changes(link.first, term) + changes(link.second, term);
      misses[k] += std::pow(miss * link.motion.radius, 2);
    }
  }
  for (int i = 0; i < series.size(); ++i) {
    Shape change{};
    std::copy_n(changes[i], terms, change.begin());
    reshape(series.slices[i], change, poses[i]);
  }
  restore_form(series, reliance, model, poses);
  if (model >= Model::kSimilarity) keep_evident_stretches(series, links, poses);
}

void solve_shifts(std::span<const Link> links, std::span<const Tie> ties, std::span<Piece> poses,
                  std::span<double> misses) {
  const auto gap_of = [&](const Link& link) {
    const PixelPoint centre = poses[link.first].affine(link.motion.centre);
    return leftover(link, poses)(centre) - centre;
  };
  cv::Mat1d differences(static_cast<int>(links.size()), 2);
  for (int k = 0; k < differences.rows; ++k) {
    const PixelPoint gap = gap_of(links[k]);
    differences(k, 0) = gap.x;
    differences(k, 1) = gap.y;
  }
  const cv::Mat1d shifts = solve_differences(static_cast<int>(poses.size()), ties, differences);
  for (int i = 0; i < shifts.rows; ++i) {
    poses[i].affine = Affine2::translation({shifts(i, 0), shifts(i, 1)}) * poses[i].affine;
  }
  for (std::size_t k = 0; k < links.size(); ++k) misses[k] += std::pow(length(gap_of(links[k])), 2);
}

}  // namespace

Affine2 leftover(const Link& link, std::span<const Piece> poses) {
  return poses[link.second].affine * link.motion.map * poses[link.first].affine.inverse();
}

void restore_form(const Series& series, std::span<const double> reliance, Model model,
                  std::span<Piece> poses) {
  if (model < Model::kSimilarity) return;
  cv::Mat1d stretches(series.size(), 3);
  for (int i = 0; i < series.size(); ++i) {
    std::copy_n(shape_of(poses[i].affine).begin() + 1, 3, stretches[i]);
  }
  const cv::Mat1d trend = trend_of(stretches, reliance);
  for (int i = 0; i < series.size(); ++i) {
    reshape(series.slices[i], {0, -trend(i, 0), -trend(i, 1), -trend(i, 2)}, poses[i]);
  }
}

std::vector<double> solve_poses(const Series& series, std::span<const Link> links,
                                std::span<const double> reliance, Model model,
                                std::span<Piece> poses) {
  const std::vector<Tie> at_face_value = ties_of(links, reliance);
  std::vector<Tie> ties = at_face_value;
  std::vector<double> misses;
  for (const double tolerance : kTolerances) {
    misses.assign(links.size(), 0);
    solve_shapes(series, links, ties, reliance, model, poses, misses);
    solve_shifts(links, ties, poses, misses);
    for (std::size_t k = 0; k < links.size(); ++k) {
      const double allowed = tolerance * tolerance * variance_of(links[k]);
      ties[k].weight =
          at_face_value[k].weight * (std::isinf(allowed) ? 1 : cauchy_weight(misses[k], allowed));
    }
  }

  std::vector<double> errors(poses.size());
  std::vector<double> totals(poses.size());
  for (std::size_t k = 0; k < links.size(); ++k) {
    const double weight = at_face_value[k].weight;
    if (weight == 0) continue;
    for (const int end : {links[k].first, links[k].second}) {
      errors[end] += weight * (misses[k] + variance_of(links[k]));
      totals[end] += weight;
    }
  }
  for (std::size_t i = 0; i < errors.size(); ++i) {
    errors[i] = totals[i] > 0 ? std::sqrt(errors[i] / totals[i]) : HUGE_VAL;
  }
  return errors;
}

void solve_bends(std::span<const Link> links, const cv::Mat1d& shifts, const Lattice& lattice,
                 std::span<const double> reliance, std::span<Piece> poses) {
  const std::vector<PixelPoint> nodes = lattice.nodes();
  const int sections = static_cast<int>(poses.size());
  // The second section must look farther along the bend than the first.
  cv::Mat1d totals = -solve_differences(sections, ties_of(links, reliance), shifts);
  for (int i = 0; i < sections; ++i) {
    for (int node = 0; node < lattice.size(); ++node) {
      const PixelPoint now = poses[i].bend.shift_at(nodes[node]);
      totals(i, 2 * node) += now.x;
      totals(i, 2 * node + 1) += now.y;
    }
  }
  totals -= trend_of(totals, reliance);
  for (int i = 0; i < sections; ++i) {
    const Bend& before = poses[i].bend;
    Bend after{lattice, {}};
    for (int node = 0; node < lattice.size(); ++node) {
      const PixelPoint step =
          PixelPoint{totals(i, 2 * node), totals(i, 2 * node + 1)} - before.shift_at(nodes[node]);
      after.shifts.push_back(step + before.shift_at(nodes[node] + step));
    }
    after.unfold(kLeastArea);
    poses[i].bend = std::move(after);
  }
}

}  // namespace jetmatch::serial
