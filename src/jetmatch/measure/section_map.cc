#include "jetmatch/measure/section_map.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/image/resample.h"

namespace jetmatch {
namespace {

// A rough outline is found in a picture a little smaller than this, so it is no more exact.
constexpr double kTissueSide = 512;
// An exact one is drawn finer than the labels, in a mask of bounded size.
constexpr double kTissueSamplesPerVoxel = 2;
constexpr double kLargestTissueSide = 4096;
constexpr std::uint8_t kTissue = 255;
constexpr std::uint8_t kInnerGlass = 1;
// Of an overview. With fewer, outlines would stray visibly from the label image.
constexpr double kSamplesPerVoxel = 4;
constexpr double kLargestOverviewSide = 1536;
// The bend is smooth over this many pixels of an overview.
constexpr int kPatch = 8;
// Pixels of a row that are mapped at once.
constexpr int kLongestStretch = 256;

double finest_side(const VoxelGrid& grid) {
  return std::min({grid.voxel_um.ap, grid.voxel_um.dv, grid.voxel_um.ml});
}

cv::Size scaled(cv::Size2d size, double scale) {
  return {std::max(1, cvRound(size.width * scale)), std::max(1, cvRound(size.height * scale))};
}

cv::Size mask_size(const Atlas& atlas, const Placement& placement, cv::Size box) {
  if (!placement.tissue_is_exact) return scaled(box, kTissueSide / std::max(box.width, box.height));
  const cv::Size2d um(box.width * length(placement.plane.right),
                      box.height * length(placement.plane.down));
  const double longest = std::max(um.width, um.height);
  const double side = kTissueSamplesPerVoxel * longest / finest_side(atlas.labels.grid);
  return scaled(um, std::clamp(side, kTissueSide, kLargestTissueSide) / longest);
}

std::uint8_t value_at(const Mask& mask, PixelPoint p) {
  const bool within = p.x >= 0 && p.y >= 0 && p.x < mask.cols && p.y < mask.rows;
  return within ? mask(static_cast<int>(p.y), static_cast<int>(p.x)) : 0;
}

// A mesh is affine within each of its cells, so a row is a few straight lines in the atlas.
StraightImage straight_from(const Piece& piece, PixelPoint p, PixelPoint step) {
  if (!piece.bend.shifts.empty()) return {piece(p)};
  const StraightImage line = piece.mesh.along(p, step);
  return {piece.affine(line.start), piece.affine.linear(line.step), line.steps};
}

}  // namespace

SectionMap::SectionMap(const Atlas& atlas, const Placement& placement, cv::Size box,
                       const Affine2& to_box, const Contours& damage,
                       std::span<const TissueClass> classes)
    : atlas_(atlas), placement_(placement), to_box_(to_box) {
  const PixelPoint corner = to_box.inverse()({0, 0});
  extent_ = {corner.x, corner.y, box.width / to_box.a11, box.height / to_box.a22};
  const cv::Size size = mask_size(atlas, placement, box);
  const Affine2 to_mask =
      Affine2::scaling(1.0 * size.width / box.width, 1.0 * size.height / box.height);
  const auto mask_of = placement.tissue_is_exact ? enclosed : filled;
  tissue_ =
      placement.tissue.empty() ? Mask(size, kTissue) : mask_of(placement.tissue, to_mask, size);
  if (placement.tissue_is_exact) {
    tissue_ |= hull_of(tissue_) & kInnerGlass;
    classes_ =
        classes.empty() ? classify(atlas.ontology) : std::vector(classes.begin(), classes.end());
  }
  for (int i = 1; i < std::ssize(mapping_.pieces); ++i) {
    if (i == 1) pieces_ = cv::Mat1w::zeros(size);
    pieces_.setTo(i, mask_of(mapping_.pieces[i].mask, to_mask, size));
  }
  if (!damage.empty()) {
    damage_ = enclosed(damage, to_mask, size);
    tissue_.setTo(0, damage_);
  }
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

bool SectionMap::shows(std::uint8_t ground, RegionIndex region) const {
  return ground == kTissue ||
         (ground == kInnerGlass && classes_[region] == TissueClass::kVentricle);
}

bool SectionMap::on_tissue(PixelPoint p) const {
  const std::uint8_t ground = value_at(tissue_, to_tissue_(p));
  return ground == kInnerGlass ? zone_at(p) != kNoZone : ground == kTissue;
}

bool SectionMap::is_damaged(PixelPoint p) const { return value_at(damage_, to_tissue_(p)) != 0; }

Zone SectionMap::zone_at(PixelPoint p) const {
  const std::uint8_t ground = value_at(tissue_, to_tissue_(p));
  if (ground == 0) return kNoZone;
  const MicronPoint point = atlas_point(p);
  const RegionIndex region = atlas_.labels.at(point);
  if (region == kOutside || !shows(ground, region)) return kNoZone;
  return zone_of(region, point.ml > atlas_.midline_um);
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
  const Plane& plane = placement_.plane;
  const auto in_voxels = [&](MicronPoint um) {
    return VoxelPoint{um.ap / grid.voxel_um.ap, um.dv / grid.voxel_um.dv, um.ml / grid.voxel_um.ml};
  };
  const VoxelPoint origin = grid.to_voxel(plane.origin);
  const VoxelPoint right = in_voxels(plane.right);
  const VoxelPoint down = in_voxels(plane.down);
  const Affine2 to_box = to_box_ * to_image;

  // The pixels from `first` to `last` are those over the mask of tissue, at these columns of it.
  std::vector<int> columns(zones.cols);
  int first = area.br().x;
  int last = -1;
  for (int x = area.x; x < area.br().x; ++x) {
    const double at = to_tissue.a11 * (x + 0.5) + to_tissue.tx;
    if (!(at >= 0 && at < tissue_.cols)) continue;
    columns[x] = static_cast<int>(at);
    first = std::min(first, x);
    last = x;
  }
  std::array<RegionIndex, kLongestStretch> regions{};
  for (int y = area.y; y < area.br().y; ++y) {
    const double tissue_y = to_tissue({0, y + 0.5}).y;
    if (tissue_y < 0 || tissue_y >= tissue_.rows) continue;
    const std::uint8_t* ground = tissue_[static_cast<int>(tissue_y)];
    const std::uint16_t* pieces = pieces_.empty() ? nullptr : pieces_[static_cast<int>(tissue_y)];
    Zone* row = zones[y];
    for (int x = first; x <= last;) {
      if (ground[columns[x]] == 0) {
        ++x;
        continue;
      }
      const int piece = pieces != nullptr ? pieces[columns[x]] : 0;
      const StraightImage line =
          straight_from(mapping_.pieces[piece], to_box({x + 0.5, y + 0.5}), to_box.linear({1, 0}));
      const double most = std::min(kLongestStretch - 1, last - x);
      int count = 1 + static_cast<int>(line.steps > 0 ? std::min(line.steps, most) : 0);
      for (int i = 1; pieces != nullptr && i < count; ++i) {
        if (pieces[columns[x + i]] != piece) count = i;
      }
      const VoxelPoint from = origin + line.start.x * right + line.start.y * down;
      const VoxelPoint step = line.step.x * right + line.step.y * down;
      atlas_.labels.read_line(from, step, std::span(regions).first(count));
      for (int i = 0; i < count; ++i, ++x) {
        if (regions[i] != kOutside && row[x] == kNoZone && shows(ground[columns[x]], regions[i]))
          row[x] = zone_of(regions[i], from.ml + i * step.ml > midline);
      }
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
  result.voxel_side = finest_side(atlas_.labels.grid) * scale / pixel_um();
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
      const int bottom = std::min(top + kPatch, view.zones.rows);
      const int end = std::min(left + kPatch, view.zones.cols);
      std::optional<double> area;
      Zone zone = kNoZone;
      int count = 0;
      const auto add_run = [&] {
        if (zone == kNoZone) return;
        if (!area) area = pixel_area(left, top);
        result[zone] += count * *area;
      };
      for (int y = top; y < bottom; ++y) {
        for (const Zone next : std::span(view.zones[y] + left, end - left)) {
          if (next != zone) {
            add_run();
            zone = next;
            count = 0;
          }
          ++count;
        }
      }
      add_run();
    }
  }
  return result;
}

}  // namespace jetmatch
