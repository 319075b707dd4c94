#pragma once

#include <array>

#include "jetmatch/geometry/affine.h"
#include "jetmatch/geometry/point.h"

namespace jetmatch {

// Where an image lies in an atlas: pixel position (x, y) is at origin + x right + y down.
struct Plane {
  MicronPoint origin;
  MicronPoint right;
  MicronPoint down;

  constexpr MicronPoint operator()(PixelPoint p) const { return origin + p.x * right + p.y * down; }
  // The pixel position nearest to a point, which need not lie in the plane.
  [[nodiscard]] PixelPoint project(MicronPoint point) const;
  // The side of a square with a pixel's area.
  [[nodiscard]] double pixel_um() const;

  // The plane of an image whose pixels `to_plane` maps onto those of `plane`.
  friend constexpr Plane operator*(const Plane& plane, const Affine2& to_plane) {
    return {plane({to_plane.tx, to_plane.ty}),
            to_plane.a11 * plane.right + to_plane.a21 * plane.down,
            to_plane.a12 * plane.right + to_plane.a22 * plane.down};
  }
};

// The same picture on the other side of the midline.
[[nodiscard]] constexpr Plane reflected(Plane plane, double midline_um) {
  plane.origin.ml = 2 * midline_um - plane.origin.ml;
  plane.right.ml = -plane.right.ml;
  plane.down.ml = -plane.down.ml;
  return plane;
}

enum class CuttingPlane { kCoronal, kSagittal, kHorizontal };

// How an upright section of each kind is seen:
//   coronal     from the front: dorsal up, the animal's right on the left
//   sagittal    from the animal's left: dorsal up, anterior on the left
//   horizontal  from above: anterior up, the animal's right on the right
struct View {
  MicronPoint right;
  MicronPoint down;
  MicronPoint deeper;  // The cutting axis: posterior, to the right, or ventral.
};

[[nodiscard]] View view_of(CuttingPlane cutting);

// A plane's position in the atlas, whatever the image's place within it.
struct Cut {
  // Coordinate along the cutting axis where the plane crosses the atlas's centre line.
  double depth_um = 0;
  // Microns of depth gained per micron towards the right and the bottom of the upright view.
  double slope_right = 0;
  double slope_down = 0;
};

// The upright view of `cut`, with one micron to a pixel and (0, 0) on the line through `centre`.
// Its axes are perpendicular and of unit length.
[[nodiscard]] Plane upright_plane(const Cut& cut, CuttingPlane cutting, MicronPoint centre);

// The inverse of upright_plane, for a plane that does not contain the cutting axis.
[[nodiscard]] Cut cut_of(const Plane& plane, CuttingPlane cutting, MicronPoint centre);

// Cutting angles as users read them. For coronal cuts they are DeepSlice's: `ml` is positive when
// the animal's right lies more anterior, and `dv` when the dorsal edge lies more posterior. For
// every cutting plane, `ml` is positive when the right edge of the upright view lies deeper, and
// `dv` when its top edge does.
struct Tilt {
  double ml_deg = 0;
  double dv_deg = 0;
};

[[nodiscard]] Tilt tilt_of(const Cut& cut);
[[nodiscard]] Cut cut_at(double depth_um, Tilt tilt);

// How an image lies on the upright view of its own plane.
struct Pose {
  // The clockwise turn, in (-180, 180], that sets the image upright.
  double rotation_deg = 0;
  // Whether it is then the mirror image of the upright view.
  bool mirrored = false;
};

[[nodiscard]] Pose pose_of(const Plane& plane, CuttingPlane cutting);

}  // namespace jetmatch
