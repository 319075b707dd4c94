#include "jetmatch/geometry/mapping.h"

#include <algorithm>
#include <cmath>

namespace jetmatch {
namespace {

cv::Rect2d widened(const cv::Rect2d& box, double margin) {
  return {box.x - margin, box.y - margin, box.width + 2 * margin, box.height + 2 * margin};
}

}  // namespace

bool encloses(const Contours& contours, PixelPoint p) {
  bool inside = false;
  for (const std::vector<PixelPoint>& contour : contours) {
    for (std::size_t i = 0; i < contour.size(); ++i) {
      const PixelPoint a = contour[i];
      const PixelPoint b = contour[(i + 1) % contour.size()];
      inside ^= (a.y > p.y) != (b.y > p.y) && p.x < std::lerp(a.x, b.x, (p.y - a.y) / (b.y - a.y));
    }
  }
  return inside;
}

cv::Rect2d bounds_of(const Contours& contours) {
  cv::Point2d low(HUGE_VAL, HUGE_VAL);
  cv::Point2d high = -low;
  for (const auto& contour : contours) {
    for (const auto [x, y] : contour) {
      low = {std::min(low.x, x), std::min(low.y, y)};
      high = {std::max(high.x, x), std::max(high.y, y)};
    }
  }
  return low.x <= high.x ? cv::Rect2d(low, high) : cv::Rect2d();
}

Contours transformed(Contours contours, const Affine2& map) {
  for (auto& contour : contours) std::ranges::transform(contour, contour.begin(), map);
  return contours;
}

std::size_t Mapping::piece_at(PixelPoint p) const {
  std::size_t index = pieces.size() - 1;
  while (index > 0 && !encloses(pieces[index].mask, p)) --index;
  return index;
}

std::optional<PixelPoint> Mapping::inverse(PixelPoint q) const {
  for (std::size_t index = pieces.size(); index-- > 0;) {
    if (const PixelPoint p = pieces[index].inverse(q); piece_at(p) == index) return p;
  }
  return std::nullopt;
}

bool Mapping::is_mesh() const {
  return pieces.size() == 1 && pieces[0].affine == Affine2() && pieces[0].bend.shifts.empty();
}

Mapping Mapping::resized(cv::Size2d from, cv::Size2d to) const {
  const Affine2 scale = Affine2::scaling(to.width / from.width, to.height / from.height);
  const auto scale_all = [&](std::vector<PixelPoint>& points) {
    std::ranges::transform(points, points.begin(), scale);
  };
  Mapping result = *this;
  for (Piece& piece : result.pieces) {
    if (piece.affine != Affine2()) piece.affine = scale * piece.affine * scale.inverse();
    Lattice& lattice = piece.bend.lattice;
    lattice = {scale(lattice.first), scale(lattice.spacing), lattice.columns, lattice.rows};
    scale_all(piece.bend.shifts);
    std::ranges::for_each(piece.mask, scale_all);
    std::vector<Marker> markers;
    for (const auto& [plane, image] : piece.mesh.markers())
      markers.push_back({scale(plane), scale(image)});
    piece.mesh = Mesh(to.width, to.height, std::move(markers));
  }
  return result;
}

cv::Rect2d Mapping::source_of(const cv::Rect2d& area) const {
  cv::Rect2d all;
  for (const Piece& piece : pieces) {
    double bent = 0;
    for (const PixelPoint shift : piece.bend.shifts) bent = std::max(bent, length(shift));
    double marked = 0;
    for (const auto& [plane, image] : piece.mesh.markers())
      marked = std::max(marked, length(plane - image));
    all |= widened(mapped_box(widened(area, bent), piece.affine.inverse()), marked);
  }
  return all;
}

}  // namespace jetmatch
