#include "jetmatch/shapes/score_matrix.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/gabor/jet_math.h"
#include "jetmatch/shapes/metric.h"
#include "jetmatch/shapes/shape_match.h"

namespace jetmatch {
namespace {

// Rows filled together, so that their graphs stay in the cache while the others stream past.
constexpr int kRowsPerBlock = 32;
constexpr int kTile = jet_math::kTileRows;

int rounded_up(int count, int unit) { return (count + unit - 1) / unit * unit; }

// Calls fill(row, column) for each `step`-th row and column, on and above the diagonal.
template <class Fill>
void for_upper_half(int count, int step, Run& run, const Fill& fill) {
  run.for_each("comparing", (count + kRowsPerBlock - 1) / kRowsPerBlock, [&](std::size_t block) {
    const int first = static_cast<int>(block) * kRowsPerBlock;
    for (int column = first; column < count; column += step) {
      run.throw_if_cancelled();
      for (int row = first; row <= std::min(column, first + kRowsPerBlock - 1); row += step) {
        fill(row, column);
      }
    }
  });
}

// A row for each entry, with zeros up to whole vectors and whole tiles.
cv::Mat1f raw_values(const Gallery& gallery) {
  const Graph& any = gallery.entries.front().graph;
  cv::Mat1f values(rounded_up(static_cast<int>(gallery.entries.size()), kTile),
                   rounded_up(any.size() * any.channels, jet_math::kWidestVector), 0.0F);
  for (int i = 0; i < std::ssize(gallery.entries); ++i) {
    const Graph& graph = gallery.entries[i].graph;
    for (int node = 0; node < graph.size(); ++node) {
      std::ranges::transform(graph.jet(node).first(graph.channels),
                             &values(i, node * graph.channels),
                             [&](float value) { return value * graph.lengths[node]; });
    }
  }
  return values;
}

void fill_distances(const Gallery& gallery, cv::Mat1f& scores, Run& run) {
  const cv::Mat1f values = raw_values(gallery);
  for_upper_half(scores.rows, kTile, run, [&](int row, int column) {
    cv::Matx<float, kTile, kTile> squares;
    jet_math::distance_tile(values[row], values[column], values.cols, squares.val);
    for (int i = 0; i < std::min(kTile, scores.rows - row); ++i) {
      for (int j = 0; j < std::min(kTile, scores.cols - column); ++j) {
        scores(row + i, column + j) = std::sqrt(squares(i, j));
      }
    }
  });
}

void fill_similarities(const Gallery& gallery, cv::Mat1f& scores, Run& run) {
  for_upper_half(scores.rows, 1, run, [&](int row, int column) {
    const Graph& a = gallery.entries[row].graph;
    const Graph& b = gallery.entries[column].graph;
    std::vector<float> of_nodes(a.size());
    scores(row, column) = static_cast<float>(
        compare_graphs(a, b, gallery.model.metric, blanks_between(a, b, gallery.model), of_nodes)
            .value);
  });
}

}  // namespace

cv::Mat1f score_matrix(const Gallery& gallery,
                       const std::function<Description(std::size_t)>& describe, Run& run) {
  const ShapeModel& model = gallery.model;
  const int count = static_cast<int>(gallery.entries.size());
  cv::Mat1f scores(count, count, 0.0F);
  if (std::ranges::any_of(gallery.entries, [&](const Gallery::Entry& entry) {
        return needs_field(entry.graph, gallery.entries.front().graph, model);
      })) {
    run.for_each("matching", count, [&](std::size_t i) {
      const Description probe = describe(i);
      float* row = scores[static_cast<int>(i)];
      for (std::size_t j = 0; j < gallery.entries.size(); ++j) {
        run.throw_if_cancelled();
        if (j != i)
          row[j] = static_cast<float>(match_shape(gallery.entries[j].graph, probe, model).score);
      }
    });
    scores = cv::Mat1f((scores + scores.t()) / 2);
  } else {
    (model.is_distance() ? fill_distances : fill_similarities)(gallery, scores, run);
    cv::completeSymm(scores);
  }
  scores.diag().setTo(perfect_score(model));
  return scores;
}

}  // namespace jetmatch
