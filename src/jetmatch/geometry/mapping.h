#pragma once

#include <optional>
#include <vector>
#include "jetmatch/geometry/affine.h"
#include "jetmatch/geometry/bend.h"
#include "jetmatch/geometry/mesh.h"

namespace jetmatch {

// Closed outlines. A point inside an odd number of them is enclosed.
using Contours = std::vector<std::vector<PixelPoint>>;

[[nodiscard]] bool encloses(const Contours& contours, PixelPoint p);
[[nodiscard]] cv::Rect2d bounds_of(const Contours& contours);
[[nodiscard]] Contours transformed(Contours contours, const Affine2& map);

// A part of an image that moves as one: by its mesh, then by its affine, then against its bend. A
// fit gives a bend, and markers give a mesh; whichever is left out moves nothing.
struct Piece {
  Affine2 affine;
  // In the target's coordinates, and from there back, which is the way that pictures are drawn.
  Bend bend;
  // In the image's pixels, exactly as it was stored or drawn by hand.
  Mesh mesh;
  // In the image's pixels.
  Contours mask;

  // Both hold beyond the mask too.
  [[nodiscard]] PixelPoint operator()(PixelPoint p) const {
    const PixelPoint unbent = affine(mesh(p));
    return bend.shifts.empty() ? unbent : bend.inverse(unbent);
  }
  [[nodiscard]] PixelPoint inverse(PixelPoint q) const {
    return mesh.inverse(affine.inverse()(bend(q)));
  }
};

// From an image's pixels to a target: an atlas's plane, or a stack's frame. It may tear between its
// pieces. Any number of threads may use one at once, and copies are as cheap as a Mesh's.
struct Mapping {
  // Never empty. Later ones lie on top, and the first takes whatever no other's mask holds.
  std::vector<Piece> pieces{1};

  [[nodiscard]] std::size_t piece_at(PixelPoint p) const;
  [[nodiscard]] PixelPoint operator()(PixelPoint p) const { return pieces[piece_at(p)](p); }
  // Nothing in the gap that a piece has left.
  [[nodiscard]] std::optional<PixelPoint> inverse(PixelPoint q) const;

  // Whether one mesh says all of it.
  [[nodiscard]] bool is_mesh() const;
  // The mapping once an image of size `from`, and its target alike, are resized to `to`.
  [[nodiscard]] Mapping resized(cv::Size2d from, cv::Size2d to) const;
  // A box that holds every position which maps into `area`.
  [[nodiscard]] cv::Rect2d source_of(const cv::Rect2d& area) const;
};

[[nodiscard]] inline Mapping mapping_of(Piece whole) { return {{std::move(whole)}}; }

}  // namespace jetmatch
