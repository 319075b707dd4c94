#include "jetmatch/measure/reduction.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/measure/row_kernels.h"

namespace jetmatch {

Reduction::Axis::Axis(int full, int reduced)
    : step(1.0 * full / reduced), taps(static_cast<int>(std::ceil(step)) + 1) {
  for (std::int64_t i = 0; i < reduced; ++i) {
    // In units of 1 / reduced, so that every edge is a whole number.
    const std::int64_t from = i * full;
    const std::int64_t to = from + full;
    first.push_back(static_cast<int>(from / reduced));
    end.push_back(static_cast<int>((to + reduced - 1) / reduced));
    for (std::int64_t k = first.back(); k < first.back() + taps; ++k) {
      const std::int64_t shared = std::min(to, (k + 1) * reduced) - std::max(from, k * reduced);
      weights.push_back(std::max(0.0F, static_cast<float>(shared) / static_cast<float>(full)));
    }
  }
}

cv::Range Reduction::Axis::touched_by(cv::Range full, cv::Range wanted) const {
  const auto from = static_cast<int>(std::ranges::upper_bound(end, full.start) - end.begin());
  const auto to = static_cast<int>(std::ranges::lower_bound(first, full.end) - first.begin());
  return cv::Range(from, to) & wanted;
}

cv::Rect Reduction::source_of(const cv::Rect& area) const {
  return {cv::Point(columns_.first[area.x], rows_.first[area.y]),
          cv::Point(columns_.end[area.br().x - 1], rows_.end[area.br().y - 1])};
}

void Reduction::add(const Image& tile, cv::Point corner, Image& sums, cv::Point origin) const {
  const cv::Range xs =
      columns_.touched_by({corner.x, corner.x + tile.cols}, {origin.x, origin.x + sums.cols});
  const cv::Range ys =
      rows_.touched_by({corner.y, corner.y + tile.rows}, {origin.y, origin.y + sums.rows});
  if (xs.empty()) return;
  // Zeros at both ends stand for the neighbouring tiles.
  const int pad = columns_.taps;
  std::vector<float> line(tile.cols + 2 * pad);
  std::vector<int> starts;
  std::vector<float> weights(static_cast<std::size_t>(xs.size()) * pad);
  for (int x = xs.start; x < xs.end; ++x) {
    starts.push_back(columns_.first[x] - corner.x + pad);
    for (int k = 0; k < pad; ++k)
      weights[k * xs.size() + x - xs.start] = columns_.weights[x * pad + k];
  }
  std::vector<const float*> lines;
  for (int y = ys.start; y < ys.end; ++y) {
    const int top = std::max(rows_.first[y], corner.y);
    lines.clear();
    for (int k = top; k < std::min(rows_.end[y], corner.y + tile.rows); ++k)
      lines.push_back(tile[k - corner.y]);
    weigh_rows(lines, &rows_.weights[y * rows_.taps + top - rows_.first[y]], tile.cols, &line[pad]);
    add_taps(line.data(), starts, weights, &sums(y - origin.y, xs.start - origin.x));
  }
}

}  // namespace jetmatch
