#include "jetmatch/measure/section_map.h"

#include <algorithm>
#include <cmath>

#include "jetmatch/image/resample.h"

namespace jetmatch {
namespace {

// Tissue is found in a picture a little smaller than this, so its outline is no more exact.
constexpr double kTissueSide = 512;
// Of an overview. With fewer, outlines would stray visibly from the label image.
constexpr double kSamplesPerVoxel = 4;
constexpr double kLargestOverviewSide = 1536;
// The bend is smooth over this many pixels of an overview.
constexpr int kPatch = 8;
// Pixels of a row that are mapped at once, if their middle is this close to the straight line.
constexpr int kLongestStretch = 64;
constexpr double kStraightVoxels = 1e-7;

double finest_side(const VoxelGrid& grid) {
  return std::min({grid.voxel_um.ap, grid.voxel_um.dv, grid.voxel_um.ml});
}

cv::Size scaled(cv::Size2d size, double scale) {
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

// Empty if there is none.
Mask damage_mask(const Placement& placement, cv::Size size, const Affine2& to_mask) {
  if (placement.damage.empty()) return {};
  Mask mask(size, 0);
  const auto corner = [&](cv::Point2d p) {
    const auto [x, y] = to_mask({p.x, p.y});
    return cv::Point(cvRound(x), cvRound(y));
  };
  for (const cv::Rect2d& box : placement.damage) {
    mask(cv::Rect(corner(box.tl()), corner(box.br())) & cv::Rect({}, size)) = 255;
  }
  return mask;
}

bool is_set(const Mask& mask, PixelPoint p) {
  return p.x >= 0 && p.y >= 0 && p.x < mask.cols && p.y < mask.rows &&
         mask(static_cast<int>(p.y), static_cast<int>(p.x)) != 0;
}

}  // namespace

SectionMap::SectionMap(const Atlas& atlas, const Placement& placement, cv::Size box,
                       const Affine2& to_box)
    : atlas_(atlas), placement_(placement), to_box_(to_box) {
  const PixelPoint corner = to_box.inverse()({0, 0});
  extent_ = {corner.x, corner.y, box.width / to_box.a11, box.height / to_box.a22};
  const cv::Size size = scaled(box, kTissueSide / std::max(box.width, box.height));
  const Affine2 to_mask =
      Affine2::scaling(1.0 * size.width / box.width, 1.0 * size.height / box.height);
  tissue_ = placement.tissue.empty() ? Mask(size, 255) : filled(placement.tissue, to_mask, size);
  for (int i = 1; i < std::ssize(mapping_.pieces); ++i) {
    if (i == 1) pieces_ = cv::Mat1w::zeros(size);
    pieces_.setTo(i, filled(mapping_.pieces[i].mask, to_mask, size));
  }
  damage_ = damage_mask(placement, size, to_mask);
  if (!damage_.empty()) tissue_.setTo(0, damage_);
  to_tissue_ = to_mask * to_box;
}

const Piece& SectionMap::piece_at(PixelPoint p) const {
  if (pieces_.empty()) return mapping_.pieces[0];
  const auto [x, y] = to_tissue_(p);
  const bool within = x >= 0 && y >= 0 && x < pieces_.cols && y < pieces_.rows;
  return mapping_.pieces[within ? pieces_(static_cast<int>(y), static_cast<int>(x)) : 0];
}

MicronPoint SectionMap::atlas_point(PixelPoint p) const {
  return placement_.plane(piece_at(p)(to_box_(p)));
}

bool SectionMap::on_tissue(PixelPoint p) const { return is_set(tissue_, to_tissue_(p)); }

bool SectionMap::is_damaged(PixelPoint p) const { return is_set(damage_, to_tissue_(p)); }

Zone SectionMap::zone_at(PixelPoint p) const {
  if (!on_tissue(p)) return kNoZone;
  const MicronPoint point = atlas_point(p);
  const RegionIndex region = atlas_.labels.at(point);
  return region == kOutside ? kNoZone : zone_of(region, point.ml > atlas_.midline_um);
}

double SectionMap::pixel_um() const {
  const Plane plane = placement_.plane * to_box_;
  return std::sqrt(length(cross(plane.right, plane.down)));
}

cv::Rect SectionMap::covered(const Affine2& to_image) const {
  const Affine2 from_image = to_image.inverse();
  const PixelPoint low = from_image({extent_.x, extent_.y});
  const PixelPoint high = from_image({extent_.br().x, extent_.br().y});
  return {cv::Point(cvFloor(low.x), cvFloor(low.y)), cv::Point(cvCeil(high.x), cvCeil(high.y))};
}

void SectionMap::paint(cv::Mat1i& zones, const Affine2& to_image) const {
  const cv::Rect area = covered(to_image) & cv::Rect({}, zones.size());
  const Affine2 to_tissue = to_tissue_ * to_image;
  const VoxelGrid& grid = atlas_.labels.grid;
  const double midline = grid.to_voxel({0, 0, atlas_.midline_um}).ml;
  std::array<RegionIndex, kLongestStretch> regions{};
  for (int y = area.y; y < area.br().y; ++y) {
    const double tissue_y = to_tissue({0, y + 0.5}).y;
    if (tissue_y < 0 || tissue_y >= tissue_.rows) continue;
    const std::uint8_t* tissue = tissue_[static_cast<int>(tissue_y)];
    const auto is_tissue = [&](int x) {
      const double at = to_tissue.a11 * (x + 0.5) + to_tissue.tx;
      return at >= 0 && at < tissue_.cols && tissue[static_cast<int>(at)] != 0;
    };
    const Piece* piece = nullptr;
    const auto centre = [&](int x) { return to_image({x + 0.5, y + 0.5}); };
    const auto voxel = [&](int x) {
      return grid.to_voxel(placement_.plane((*piece)(to_box_(centre(x)))));
    };
    const auto is_on_piece = [&](int x) {
      return is_tissue(x) && (pieces_.empty() || &piece_at(centre(x)) == piece);
    };
    // A mesh is affine within each of its cells, so a row is a few straight lines in the atlas.
    Zone* row = zones[y];
    const auto fill = [&](auto& self, int first, VoxelPoint from, int end, VoxelPoint to) -> void {
      const VoxelPoint step = 1.0 / (end - first) * (to - from);
      const int middle = (first + end) / 2;
      if (const VoxelPoint between = voxel(middle);
          length(from + (middle - first) * step - between) > kStraightVoxels) {
        self(self, first, from, middle, between);
        self(self, middle, between, end, to);
        return;
      }
      atlas_.labels.read_line(from, step, std::span(regions).first(end - first));
      for (int i = 0; i < end - first; ++i) {
        if (regions[i] == kOutside || row[first + i] != kNoZone) continue;
        row[first + i] = zone_of(regions[i], from.ml + i * step.ml > midline);
      }
    };
    for (int x = area.x; x < area.br().x;) {
      piece = &piece_at(centre(x));
      int end = x;
      while (end < std::min(area.br().x, x + kLongestStretch) && is_on_piece(end)) ++end;
      if (end > x) fill(fill, x, voxel(x), end, voxel(end));
      x = std::max(end, x + 1);
    }
  }
}

Overview SectionMap::overview() const {
  const double scale =
      std::min({1.0, kSamplesPerVoxel * pixel_um() / finest_side(atlas_.labels.grid),
                kLargestOverviewSide / std::max(extent_.width, extent_.height)});
  const cv::Size size = scaled(extent_.size(), scale);
  Overview result{cv::Mat1i(size, kNoZone),
                  Affine2::translation({extent_.x, extent_.y}) *
                      Affine2::scaling(extent_.width / size.width, extent_.height / size.height)};
  paint(result.zones, result.to_image);
  return result;
}

std::vector<double> SectionMap::areas(std::optional<double> specimen_pixel_um2) const {
  const Overview view = overview();
  const auto pixel_area = [&](double x, double y) {
    if (specimen_pixel_um2) return view.to_image.determinant() * *specimen_pixel_um2;
    constexpr double kHalf = kPatch / 2.0;
    const Piece& piece = piece_at(view.to_image({x + kHalf, y + kHalf}));
    const auto at = [&](double dx, double dy) {
      return placement_.plane(piece(to_box_(view.to_image({x + dx, y + dy}))));
    };
    return length(cross(at(kPatch, kHalf) - at(0, kHalf), at(kHalf, kPatch) - at(kHalf, 0))) /
           (kPatch * kPatch);
  };
  std::vector<double> result(2 * atlas_.ontology.size());
  for (int top = 0; top < view.zones.rows; top += kPatch) {
    for (int left = 0; left < view.zones.cols; left += kPatch) {
      const double area = pixel_area(left, top);
      for (int y = top; y < std::min(top + kPatch, view.zones.rows); ++y) {
        for (int x = left; x < std::min(left + kPatch, view.zones.cols); ++x) {
          result[view.zones(y, x)] += area;
        }
      }
    }
  }
  result[kNoZone] = 0;
  return result;
}

}  // namespace jetmatch
