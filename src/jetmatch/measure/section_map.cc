#include "jetmatch/measure/section_map.h"

#include <algorithm>
#include <cmath>
#include <opencv2/core.hpp>

#include "jetmatch/atlas/label_runs.h"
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
// In pixels. One that is this near the end of a run is looked up, lest rounding put it beyond.
constexpr double kRunSlack = 1e-6;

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

// Calls use(zone, first, end) for runs of the `count` points that start at `from`. It looks a label
// up only where the line leaves a run of voxels, so fine pixels cost no more than coarse ones.
template <class Use>
void for_each_run(const Labels& labels, double midline, VoxelPoint from, VoxelPoint step, int count,
                  const Use& use) {
  const auto [pages, rows, columns] = labels.grid.shape;
  const VoxelPoint corner = from + VoxelPoint{0.5, 0.5, 0.5};
  const VoxelPoint pace{1 / step.ap, 1 / step.dv, 1 / step.ml};
  const auto until = [](double at, double low, double high, double steps_each) {
    return std::isinf(steps_each) ? HUGE_VAL : ((steps_each > 0 ? high : low) - at) * steps_each;
  };
  for (int i = 0; i < count;) {
    const VoxelPoint p = corner + i * step;
    // Written so that NaN is outside.
    if (!(p.ap >= 0 && p.ap < pages && p.dv >= 0 && p.dv < rows && p.ml >= 0 && p.ml < columns)) {
      ++i;
      continue;
    }
    const int ap = static_cast<int>(p.ap);
    const int dv = static_cast<int>(p.dv);
    const std::span<const LabelRun> runs = labels.row(ap, dv);
    const std::size_t found = run_holding(runs, static_cast<int>(p.ml));
    const bool right = from.ml + i * step.ml > midline;
    double low = found == 0 ? 0 : runs[found - 1].end;
    double high = runs[found].end;
    low = right ? std::max(low, midline + 0.5) : low;
    high = right ? high : std::min(high, midline + 0.5);
    const double steps =
        std::min({until(p.ap, ap, ap + 1, pace.ap), until(p.dv, dv, dv + 1, pace.dv),
                  until(p.ml, low, high, pace.ml), 1.0 * count - i});
    const int end = i + 1 + static_cast<int>(std::max(steps - kRunSlack, 0.0));
    if (runs[found].region != kOutside) use(zone_of(runs[found].region, right), i, end);
    i = end;
  }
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

double SectionMap::pixel_um() const { return (placement_.plane * to_box_).pixel_um(); }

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

  // The columns of the mask of tissue that have pixels, and the first of each. One more ends them.
  struct Column {
    int of_mask;
    int x;
  };
  std::vector<Column> columns;
  int last = -1;
  for (int x = area.x; x < area.br().x; ++x) {
    const double at = to_tissue.a11 * (x + 0.5) + to_tissue.tx;
    if (!(at >= 0 && at < tissue_.cols)) continue;
    if (columns.empty() || columns.back().of_mask != static_cast<int>(at))
      columns.push_back({static_cast<int>(at), x});
    last = x;
  }
  columns.push_back({0, last + 1});

  const auto paint_row = [&](int y, int x, int end, const Piece& piece, std::uint8_t ground) {
    while (x < end) {
      const StraightImage line =
          straight_from(piece, to_box({x + 0.5, y + 0.5}), to_box.linear({1, 0}));
      const int count =
          1 + static_cast<int>(line.steps > 0 ? std::min(line.steps, end - x - 1.0) : 0);
      Zone* row = zones[y] + x;
      for_each_run(atlas_.labels, midline, origin + line.start.x * right + line.start.y * down,
                   line.step.x * right + line.step.y * down, count,
                   [&](Zone zone, int first, int stop) {
                     if (!shows(ground, region_of(zone))) return;
                     for (int i = first; i < stop; ++i) row[i] = row[i] == kNoZone ? zone : row[i];
                   });
      x += count;
    }
  };
  for (int y = area.y; y < area.br().y; ++y) {
    const double tissue_y = to_tissue({0, y + 0.5}).y;
    if (tissue_y < 0 || tissue_y >= tissue_.rows) continue;
    const std::uint8_t* grounds = tissue_[static_cast<int>(tissue_y)];
    const std::uint16_t* pieces = pieces_.empty() ? nullptr : pieces_[static_cast<int>(tissue_y)];
    const auto kind_of = [&](const Column& column) {
      return std::pair(grounds[column.of_mask], pieces != nullptr ? pieces[column.of_mask] : 0);
    };
    for (auto first = columns.begin(); first != columns.end() - 1;) {
      const auto kind = kind_of(*first);
      const auto next = std::find_if(first + 1, columns.end() - 1,
                                     [&](const Column& column) { return kind_of(column) != kind; });
      if (kind.first != 0)
        paint_row(y, first->x, next->x, mapping_.pieces[kind.second], kind.first);
      first = next;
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
