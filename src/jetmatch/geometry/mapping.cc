#include "jetmatch/geometry/mapping.h"

#include <algorithm>
#include <cmath>

namespace jetmatch {
namespace {

// Markers along an image's longer side, where they must stand in for pieces or a bend. Other
// programs still open that many quickly.
constexpr double kMarkersAcross = 24;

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

Mesh Mapping::as_mesh(cv::Size2d size) const {
  if (is_mesh()) return pieces[0].mesh;
  const double step = std::max(size.width, size.height) / kMarkersAcross;
  const int columns = cvCeil(size.width / step);
  const int rows = cvCeil(size.height / step);
  const Lattice sites{{}, {size.width / columns, size.height / rows}, columns + 1, rows + 1};
  std::vector<Marker> markers;
  for (const PixelPoint p : sites.nodes()) markers.push_back({(*this)(p), p});
  return {size.width, size.height, std::move(markers)};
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
