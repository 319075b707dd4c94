#include "jetmatch/measure/cells/labelling.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace jetmatch {
namespace {

struct Overlap {
  double distance = 0;
  std::size_t known = 0;
  std::size_t added = 0;
};

std::vector<Overlap> overlaps_of(std::span<const LabelledCell> known,
                                 std::span<const FoundCell> added) {
  // Squares so wide that any partner is in a neighbouring one.
  float side = 1;
  for (const FoundCell& cell : known) side = std::max(side, cell.diameter_px / 2);
  for (const FoundCell& cell : added) side = std::max(side, cell.diameter_px / 2);
  using Entry = std::tuple<int, int, std::size_t>;
  const auto entry = [&](const FoundCell& cell, int down, int across, std::size_t index) {
    return Entry(cvFloor(cell.centre.y / side) + down, cvFloor(cell.centre.x / side) + across,
                 index);
  };
  std::vector<Entry> squares;
  for (std::size_t i = 0; i < known.size(); ++i) squares.push_back(entry(known[i], 0, 0, i));
  std::ranges::sort(squares);

  std::vector<Overlap> overlaps;
  for (std::size_t j = 0; j < added.size(); ++j) {
    for (const int down : {-1, 0, 1}) {
      const Entry end = entry(added[j], down, 2, 0);
      for (auto at = std::ranges::lower_bound(squares, entry(added[j], down, -1, 0));
           at != squares.end() && *at < end; ++at) {
        const std::size_t i = std::get<2>(*at);
        const double distance = length(known[i].centre - added[j].centre);
        if (2 * distance < std::max(known[i].diameter_px, added[j].diameter_px))
          overlaps.push_back({distance, i, j});
      }
    }
  }
  std::ranges::stable_sort(overlaps, {}, &Overlap::distance);
  return overlaps;
}

// Never so small that it holds no pixel's centre.
double inner_radius(const FoundCell& cell) { return std::max(0.75, cell.diameter_px / 3.0); }

cv::Rect box_of(const FoundCell& cell) {
  const double radius = inner_radius(cell);
  return {cv::Point(cvFloor(cell.centre.x - radius), cvFloor(cell.centre.y - radius)),
          cv::Point(cvCeil(cell.centre.x + radius), cvCeil(cell.centre.y + radius))};
}

struct Share {
  std::size_t cell = 0;
  double sum = 0;
  int pixels = 0;
};

}  // namespace

std::vector<LabelledCell> colabel(std::span<const std::vector<FoundCell>> channels) {
  std::vector<LabelledCell> cells;
  for (std::size_t c = 0; c < channels.size(); ++c) {
    const std::uint32_t bit = 1U << c;
    std::vector<bool> joined(channels[c].size());
    for (const Overlap& overlap :
         cells.empty() ? std::vector<Overlap>() : overlaps_of(cells, channels[c])) {
      if (joined[overlap.added] || (cells[overlap.known].channels & bit) != 0) continue;
      joined[overlap.added] = true;
      cells[overlap.known].channels |= bit;
    }
    for (std::size_t i = 0; i < joined.size(); ++i) {
      if (!joined[i]) cells.push_back({channels[c][i], bit});
    }
  }
  return cells;
}

std::vector<float> intensities_of(std::span<const LabelledCell> cells, const Pyramid& pixels,
                                  Run& run) {
  constexpr int kSide = Pyramid::kTileSide;
  std::map<std::pair<int, int>, std::vector<Share>> by_tile;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    for (const cv::Rect& part : pixels.tiles(box_of(cells[i])))
      by_tile[{part.y / kSide, part.x / kSide}].push_back({i});
  }
  std::vector<decltype(by_tile)::value_type*> work;
  for (auto& tile : by_tile) work.push_back(&tile);
  run.for_each(work.size(), [&](std::size_t k) {
    const auto [row, column] = work[k]->first;
    const cv::Rect tile =
        cv::Rect(column * kSide, row * kSide, kSide, kSide) & cv::Rect({}, pixels.size());
    const Image values = pixels.read(tile);
    for (Share& share : work[k]->second) {
      const FoundCell& cell = cells[share.cell];
      const cv::Rect box = box_of(cell) & tile;
      for (int y = box.y; y < box.br().y; ++y) {
        for (int x = box.x; x < box.br().x; ++x) {
          if (length(PixelPoint{x + 0.5, y + 0.5} - cell.centre) > inner_radius(cell)) continue;
          share.sum += values(y - tile.y, x - tile.x);
          ++share.pixels;
        }
      }
    }
  });
  std::vector<Share> totals(cells.size());
  for (const auto& [tile, shares] : by_tile) {
    for (const Share& share : shares) {
      totals[share.cell].sum += share.sum;
      totals[share.cell].pixels += share.pixels;
    }
  }
  std::vector<float> means;
  for (const Share& total : totals) means.push_back(static_cast<float>(total.sum / total.pixels));
  return means;
}

}  // namespace jetmatch
