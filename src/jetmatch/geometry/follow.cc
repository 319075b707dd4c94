#include "jetmatch/geometry/follow.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "jetmatch/geometry/delaunay.h"
#include "jetmatch/geometry/sites.h"
#include "jetmatch/geometry/untangle.h"

namespace jetmatch {
namespace {

// VisuAlign grows slow with more markers than this.
constexpr int kMostMarkers = 1500;
// Of those, how many are kept back for the tissue behind edges that are pushed apart.
constexpr int kSpareMarkers = 200;
// The first markers are chosen among one in so many sites, since each changes large cells.
constexpr std::size_t kCoarseEvery = 7;

// These are in tolerances. Markers lie this far within an outline, which leaves room between torn
// edges for the cells of the gap.
constexpr double kInset = 1.5;
// How closely the glass beside the tissue is followed.
constexpr double kOutsideSlack = 4;
// How far a marker on tissue may be moved to open a cell on glass. With half as much, wavy edges
// that slid along each other often stay folded.
constexpr double kReach = 6;
// How thick a folded cell is made.
constexpr double kClearance = 0.2;
// Positions are rounded to a power of ten below this, which is too little to fold such a cell.
constexpr double kRounding = 0.015;

// Rounds of untangling, and the moves in each. Together they take a few milliseconds at worst.
constexpr int kRounds = 3;
// Pieces that overlap by more get further rounds, and the reach is doubled this often.
constexpr int kMostDoublings = 3;
constexpr int kMovesPerRound = 8000;
// Where the map itself folds tissue, this share of the shift is kept, again and again.
constexpr double kEasing = 0.8;

// A mesh that grows by greedy insertion (Garland and Heckbert 1995): each cell knows its sites, and
// the site that is missed by most becomes a marker.
class GrowingMesh {
 public:
  GrowingMesh(const Enclosure& tissue, cv::Size2d image, double tolerance)
      : tissue_(tissue),
        image_(image),
        tolerance_(tolerance),
        reach_(kReach * tolerance),
        per_pixel_(std::pow(10, std::ceil(-std::log10(kRounding * tolerance)))),
        delaunay_(image),
        contents_(delaunay_.cells().size()) {
    for (const PixelPoint corner : delaunay_.points()) {
      on_plane_.push_back(corner);
      tethers_.push_back({corner, 0});
    }
  }

  void add_marker(const Marker& marker) {
    const PixelPoint p = rounded(marker.image);
    const std::span<const int> fan = delaunay_.insert(p);
    on_plane_.push_back(marker.plane);
    tethers_.push_back({marker.plane, tissue_.holds(p) ? reach_ : Tether::kFree});
    if (fan.empty()) return;

    contents_.resize(delaunay_.cells().size());
    displaced_.clear();
    for (const int cell : fan) {
      std::vector<Site>& sites = contents_[cell].sites;
      displaced_.insert(displaced_.end(), sites.begin(), sites.end());
      sites.clear();
    }
    add_sites(displaced_, fan[0]);
    for (const int cell : fan) measure(cell);
  }

  void add_sites(std::span<const Site> sites, int near = 0) {
    for (const Site& site : sites) {
      near = delaunay_.cell_at(site.marker.image, near);
      contents_[near].sites.push_back(site);
    }
  }

  // Once torn edges are pushed apart, markers on them would only bring the overlap back.
  void keep_only_inner_sites() {
    for (Contents& contents : contents_) {
      std::erase_if(contents.sites,
                    [](const Site& site) { return site.kind != Site::Kind::kInside; });
    }
  }

  void refine(std::size_t most_markers) {
    missed_ = {};
    for (int cell = 0; cell < std::ssize(contents_); ++cell) measure(cell);
    while (!missed_.empty() && marker_count() < most_markers) {
      const auto [miss, cell] = missed_.top();
      missed_.pop();
      Contents& contents = contents_[cell];
      if (miss != contents.squared_miss) continue;
      const Marker worst = contents.sites[contents.worst].marker;
      contents.sites.erase(contents.sites.begin() + contents.worst);
      contents.squared_miss = 0;
      add_marker(worst);
    }
  }

  // Returns the cells that are still folded.
  std::vector<Triangle> untangle_all() {
    return untangle(on_plane_, tethers_, delaunay_.cells(), kClearance * tolerance_,
                    kMovesPerRound);
  }

  void double_the_reach() {
    reach_ *= 2;
    for (Tether& tether : tethers_) tether.reach *= 2;
  }

  // Tissue that was moved for these cells was moved in vain.
  void give_up(std::span<const Triangle> folded) {
    for (const Triangle& cell : folded) {
      for (const int i : cell) on_plane_[i] = tethers_[i].home;
    }
  }

  // Whatever it costs the glass or the fit.
  void untangle_tissue() {
    std::vector<Triangle> cells;
    for (std::size_t i = 0; i < contents_.size(); ++i) {
      const Triangle& cell = delaunay_.cells()[i];
      if (!contents_[i].sites.empty() || holds_deep_tissue(cell)) cells.push_back(cell);
    }
    for (std::size_t i = Delaunay::kCorners; i < tethers_.size(); ++i) {
      tethers_[i].reach = Tether::kFree;
    }
    if (untangle(on_plane_, tethers_, cells, kClearance * tolerance_, kMovesPerRound).empty()) {
      return;
    }
    while (ease_folded(cells)) {
    }
  }

  [[nodiscard]] Mesh mesh() const {
    std::vector<Marker> markers;
    for (std::size_t i = Delaunay::kCorners; i < on_plane_.size(); ++i) {
      markers.push_back({rounded(on_plane_[i]), delaunay_.points()[i]});
    }
    return {image_.width, image_.height, std::move(markers)};
  }

 private:
  struct Contents {
    std::vector<Site> sites;
    int worst = 0;
    double squared_miss = 0;
  };

  [[nodiscard]] std::size_t marker_count() const { return on_plane_.size() - Delaunay::kCorners; }

  [[nodiscard]] PixelPoint rounded(PixelPoint p) const {
    return {std::round(p.x * per_pixel_) / per_pixel_, std::round(p.y * per_pixel_) / per_pixel_};
  }

  // A thin cell can cross the tissue between its sites.
  [[nodiscard]] bool holds_deep_tissue(const Triangle& cell) const {
    const auto points = delaunay_.points();
    const PixelPoint centre = (1.0 / 3) * (points[cell[0]] + points[cell[1]] + points[cell[2]]);
    return tissue_.holds(centre) || std::ranges::any_of(cell, [&](int i) {
             const double depth = 2 * kInset * tolerance_;
             const std::array<PixelPoint, 4> around{
                 {{depth, 0}, {-depth, 0}, {0, depth}, {0, -depth}}};
             return std::ranges::all_of(
                 around, [&](PixelPoint by) { return tissue_.holds(points[i] + by); });
           });
  }

  [[nodiscard]] Affine2 map_of(int cell) const {
    const auto span_in = [&](std::span<const PixelPoint> points) {
      const auto [a, b, c] = delaunay_.cells()[cell];
      return span_of(points[a], points[b], points[c]);
    };
    return span_in(on_plane_) * span_in(delaunay_.points()).inverse();
  }

  // Towards the identity, which has no folds. False if nothing was left to do.
  bool ease_folded(std::span<const Triangle> cells) {
    bool moved = false;
    for (const Triangle& cell : cells) {
      const auto [a, b, c] = cell;
      if (doubled_area(rounded(on_plane_[a]), rounded(on_plane_[b]), rounded(on_plane_[c])) > 0) {
        continue;
      }
      for (const int i : cell) {
        const PixelPoint still = delaunay_.points()[i];
        const PixelPoint eased = still + kEasing * (on_plane_[i] - still);
        moved |= std::exchange(on_plane_[i], eased) != eased;
      }
    }
    return moved;
  }

  void measure(int cell) {
    auto& [sites, worst, squared_miss] = contents_[cell];
    squared_miss = 0;
    if (sites.empty()) return;
    const Affine2 map = map_of(cell);
    for (int i = 0; i < std::ssize(sites); ++i) {
      const auto& [marker, kind] = sites[i];
      const double weight = kind == Site::Kind::kOutside ? 1 / kOutsideSlack : 1;
      const PixelPoint miss = weight * (map(marker.image) - marker.plane);
      if (dot(miss, miss) > squared_miss) {
        squared_miss = dot(miss, miss);
        worst = i;
      }
    }
    if (squared_miss > tolerance_ * tolerance_) missed_.emplace(squared_miss, cell);
  }

  const Enclosure& tissue_;
  cv::Size2d image_;
  double tolerance_;
  double reach_;
  // Positions are whole numbers of one over this.
  double per_pixel_;

  Delaunay delaunay_;
  // For each of its points.
  std::vector<PixelPoint> on_plane_;
  std::vector<Tether> tethers_;
  // For each of its cells.
  std::vector<Contents> contents_;
  // Squared misses and their cells. An entry is stale if its cell now has another miss.
  std::priority_queue<std::pair<double, int>> missed_;
  std::vector<Site> displaced_;
};

}  // namespace

Mesh mesh_following(const std::function<PixelPoint(PixelPoint)>& map, const Contours& tissue,
                    cv::Size2d image, double tolerance, double step,
                    std::span<const Marker> start) {
  const Enclosure enclosure(tissue, image, step / 2);
  std::vector<Site> coarse;
  std::vector<Site> fine;
  for (const Site& site : sites_on(tissue, enclosure, map, image, step, kInset * tolerance)) {
    ((coarse.size() + fine.size()) % kCoarseEvery == 0 ? coarse : fine).push_back(site);
  }

  const std::size_t most_markers = start.size() + kMostMarkers;
  GrowingMesh growing(enclosure, image, tolerance);
  for (const Marker& marker : start) growing.add_marker(marker);
  growing.add_sites(coarse);
  growing.refine(std::min(start.size() + coarse.size() / kCoarseEvery, most_markers / 2));
  growing.add_sites(fine);
  growing.refine(most_markers - kSpareMarkers);

  growing.keep_only_inner_sites();
  std::vector<Triangle> folded = growing.untangle_all();
  for (int round = 1; round < kRounds; ++round) {
    // Markers just behind an edge that was pushed keep the push from spreading.
    growing.refine(most_markers);
    folded = growing.untangle_all();
  }
  if (folded.empty()) return growing.mesh();

  GrowingMesh looser = growing;
  for (int round = 0; round < kMostDoublings * kRounds; ++round) {
    if (round % kRounds == 0) looser.double_the_reach();
    looser.refine(most_markers);
    if (looser.untangle_all().empty()) break;
  }
  // Cells may be left thin without being folded.
  if (const Mesh mesh = looser.mesh(); mesh.folded_cells() == 0) return mesh;
  growing.give_up(folded);
  growing.untangle_tissue();
  return growing.mesh();
}

}  // namespace jetmatch
