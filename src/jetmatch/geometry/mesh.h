#pragma once

#include <memory>
#include <span>
#include <vector>

#include "jetmatch/geometry/point.h"

namespace jetmatch {

// One point of a section, twice. VisuAlign writes it [plane.x, plane.y, image.x, image.y].
struct Marker {
  // Where it lies on the unbent plane.
  PixelPoint plane;
  // Where it lies in the image.
  PixelPoint image;
  friend bool operator==(const Marker&, const Marker&) = default;
};

// What a mesh makes of the start of a line: p + t step goes to start + t step, up to t = `steps`.
struct StraightImage {
  PixelPoint start;
  PixelPoint step;
  double steps = 0;
};

// A deformation given by markers, from image pixels to pixels of the unbent plane.
//
// It means what VisuAlign and PyNutil make of the same markers: affine on each cell of the Delaunay
// triangulation of their image positions and four fixed corners, 10% outside the image. Beyond
// those corners nothing moves, and markers there are ignored.
//
// Any number of threads may use one at once. The first use builds tables that are many times the
// size of the markers. A copy is cheap and starts without them, so use one to keep a stored mesh
// small.
class Mesh {
 public:
  // The identity.
  Mesh();
  // `width` and `height` are the image's. The markers' order settles ties between triangulations.
  // Throws std::invalid_argument for a size that is not positive or a number that is not finite.
  Mesh(double width, double height, std::vector<Marker> markers);
  Mesh(const Mesh& other);
  Mesh& operator=(const Mesh& other);
  ~Mesh();

  [[nodiscard]] PixelPoint operator()(PixelPoint in_image) const;
  // For as long as the line stays in one cell, which saves a look-up for each of its points.
  [[nodiscard]] StraightImage along(PixelPoint in_image, PixelPoint step) const;
  // Where cells are folded, one of the several image positions.
  [[nodiscard]] PixelPoint inverse(PixelPoint on_plane) const;

  // As given. Empty for the identity.
  [[nodiscard]] std::span<const Marker> markers() const;
  // Cells that the mesh turns over or flattens.
  [[nodiscard]] int folded_cells() const;

 private:
  struct Triangulation;
  struct Tables;
  std::shared_ptr<const Triangulation> triangles_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace jetmatch
