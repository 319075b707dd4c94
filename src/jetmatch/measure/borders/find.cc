#include <array>
#include <bit>
#include <cstring>
#include <opencv2/core.hpp>
#include <set>
#include <unordered_map>

#include "jetmatch/measure/borders/borders.h"

namespace jetmatch {
namespace {

// The ways from a pixel's corner, clockwise, so that way ^ 2 is the way back.
constexpr int kNorth = 0;
constexpr int kEast = 1;
constexpr int kSouth = 2;
constexpr std::array<int, 4> kStepX{0, 1, 0, -1};
constexpr std::array<int, 4> kStepY{-1, 0, 1, 0};
constexpr unsigned kAllWays = 15;
// Where four zones meet, two junctions lie this far to the north-east and south-west of the corner.
constexpr PixelPoint kFork{0.25, -0.25};
// In steps: one voxel that is missing, however the pixels sample it.
constexpr double kWidestGap = 1.7;

// Walks along the edges between pixels that differ.
class BorderWalker {
 public:
  explicit BorderWalker(const cv::Mat1i& zones) : ways_(zones.rows + 1, zones.cols + 1) {
    cv::copyMakeBorder(zones, zones_, 1, 1, 1, 1, cv::BORDER_CONSTANT | cv::BORDER_ISOLATED);
    const int columns = ways_.cols;
    for (int y = 0; y < ways_.rows; ++y) {
      const Zone* above = zones_[y];
      const Zone* below = zones_[y + 1];
      std::uint8_t* ways = ways_[y];
      for (int x = 0; x < columns; ++x) {
        ways[x] = (above[x] != above[x + 1] ? 1 : 0) | (above[x + 1] != below[x + 1] ? 2 : 0) |
                  (below[x] != below[x + 1] ? 4 : 0) | (above[x] != below[x] ? 8 : 0);
      }
    }
    unwalked_ = ways_.clone();
  }

  std::vector<ZoneBorder> walk_all() {
    std::vector<cv::Point> corners;
    for (int y = 0; y < ways_.rows; ++y) {
      const std::uint8_t* ways = ways_[y];
      for (int x = 0; x < ways_.cols; ++x) {
        // Few corners are on a border, so eight are passed over at once.
        std::uint64_t eight = 1;
        if (x + 8 <= ways_.cols) std::memcpy(&eight, ways + x, 8);
        if (eight == 0) {
          x += 7;
        } else if (ways[x] != 0) {
          corners.emplace_back(x, y);
        }
      }
    }
    std::vector<ZoneBorder> borders;
    for (const cv::Point corner : corners) {
      if (!is_junction(corner)) continue;
      while (unwalked_(corner) != 0) borders.push_back(walk(corner));
      if (ways_(corner) != kAllWays) continue;
      borders.push_back({left_of(corner, kSouth),
                         left_of(corner, kNorth),
                         junction(corner, kNorth),
                         junction(corner, kSouth),
                         {position(corner, kNorth), position(corner, kSouth)}});
    }
    for (const cv::Point corner : corners) {
      while (unwalked_(corner) != 0) borders.push_back(walk(corner));
    }
    return borders;
  }

 private:
  [[nodiscard]] Zone left_of(cv::Point corner, int way) const {
    way %= 4;
    return zones_(corner.y + (way >= kSouth ? 1 : 0),
                  corner.x + (way == kEast || way == kSouth ? 1 : 0));
  }
  // Whether the pixel on the left of this way has the zone of the one across the corner.
  [[nodiscard]] bool is_bridged(cv::Point corner, int way) const {
    return left_of(corner, way) == left_of(corner, way + 2);
  }
  [[nodiscard]] bool is_junction(cv::Point corner) const {
    if (ways_(corner) != kAllWays) return std::popcount(ways_(corner)) == 3;
    return !is_bridged(corner, kNorth) && !is_bridged(corner, kEast);
  }
  [[nodiscard]] int fork_of(cv::Point corner, int way) const {
    return ways_(corner) != kAllWays ? 0 : (way < kSouth ? 1 : -1);
  }
  [[nodiscard]] PixelPoint position(cv::Point corner, int way) const {
    return PixelPoint{1.0 * corner.x, 1.0 * corner.y} + fork_of(corner, way) * kFork;
  }
  int junction(cv::Point corner, int way) {
    const std::int64_t key =
        3 * (std::int64_t{corner.y} * ways_.cols + corner.x) + fork_of(corner, way);
    return junctions_.try_emplace(key, static_cast<int>(junctions_.size())).first->second;
  }
  // Pixels of one zone that meet at a corner stay joined.
  [[nodiscard]] int way_on(cv::Point corner, int back) const {
    if (ways_(corner) != kAllWays) return std::countr_zero(ways_(corner) ^ (1U << back));
    return is_bridged(corner, kNorth) ? back ^ 1 : 3 - back;
  }

  ZoneBorder walk(cv::Point corner) {
    int way = std::countr_zero(unwalked_(corner));
    ZoneBorder border{left_of(corner, way), left_of(corner, way + 1)};
    if (is_junction(corner)) {
      border.from = junction(corner, way);
      border.points.push_back(position(corner, way));
    }
    while ((unwalked_(corner) & (1U << way)) != 0) {
      border.points.push_back({corner.x + 0.5 * kStepX[way], corner.y + 0.5 * kStepY[way]});
      const int back = way ^ 2;
      unwalked_(corner) ^= 1U << way;
      corner += cv::Point(kStepX[way], kStepY[way]);
      unwalked_(corner) ^= 1U << back;
      if (is_junction(corner)) {
        border.to = junction(corner, back);
        border.points.push_back(position(corner, back));
        return border;
      }
      way = way_on(corner, back);
    }
    border.points.push_back(border.points.front());
    return border;
  }

  // With a margin of one pixel.
  cv::Mat1i zones_;
  // For each corner, a bit for each way that runs between two zones.
  cv::Mat1b ways_;
  cv::Mat1b unwalked_;
  std::unordered_map<std::int64_t, int> junctions_;
};

// Where a short border has the same zone at both its ends, that zone takes the pixels on one side.
// Empty if there is no such border.
cv::Mat1i with_gaps_closed(const cv::Mat1i& zones, std::span<const ZoneBorder> borders,
                           double step) {
  // For each junction, the exclusive or of its three zones.
  std::vector<Zone> meeting(borders.size());
  std::map<Zone, std::size_t> perimeters;
  std::multiset<std::pair<int, int>> spans;
  for (const ZoneBorder& border : borders) {
    for (const Zone zone : {border.left, border.right}) perimeters[zone] += border.points.size();
    if (border.is_loop()) continue;
    // Each zone is on the left of one border that leaves the junction.
    meeting[border.from] ^= border.left;
    meeting[border.to] ^= border.right;
    spans.emplace(std::minmax(border.from, border.to));
  }
  cv::Mat1i closed;
  for (const ZoneBorder& border : borders) {
    if (border.is_loop() || meeting[border.from] != meeting[border.to]) continue;
    const auto edges = std::span(border.points).subspan(1, border.points.size() - 2);
    const Zone broken = meeting[border.from] ^ border.left ^ border.right;
    if (broken == kNoZone || static_cast<double>(edges.size()) > kWidestGap * step) continue;
    // That is the side of a bead, and no gap.
    if (spans.count(std::minmax(border.from, border.to)) > 1) continue;
    const Zone giver =
        perimeters[border.left] > perimeters[border.right] ? border.left : border.right;
    if (closed.empty()) closed = zones.clone();
    for (const auto [x, y] : edges) {
      for (const double aside : {-0.25, 0.25}) {
        const cv::Point pixel(cvFloor(x + aside), cvFloor(y + aside));
        if (pixel.inside({{}, zones.size()}) && zones(pixel) == giver) closed(pixel) = broken;
      }
    }
  }
  return closed;
}

}  // namespace

std::vector<ZoneBorder> find_borders(const cv::Mat1i& zones, double step) {
  if (zones.empty()) return {};
  std::vector<ZoneBorder> borders = BorderWalker(zones).walk_all();
  const cv::Mat1i closed = with_gaps_closed(zones, borders, step);
  return closed.empty() ? borders : BorderWalker(closed).walk_all();
}

}  // namespace jetmatch
