#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "jetmatch/atlas/labels.h"
#include "jetmatch/atlas/ontology.h"
#include "jetmatch/atlas/volume.h"
#include "jetmatch/geometry/affine.h"

namespace jetmatch {

// The voxels in which QuickNII anchors sections: x grows to the right, y anterior and z dorsal,
// and voxel i covers [i, i + 1). For an atlas that QuickNII does not ship, they are its labels'.
struct QuickNiiSpace {
  std::string target;         // Such as "ABA_Mouse_CCFv3_2017_25um.cutlas".
  std::array<int, 3> size{};  // Along x, y and z.
  MicronPoint voxel_um;

  [[nodiscard]] std::array<double, 3> from_displacement(MicronPoint d) const {
    return {d.ml / voxel_um.ml, -d.ap / voxel_um.ap, -d.dv / voxel_um.dv};
  }
  [[nodiscard]] std::array<double, 3> from_position(MicronPoint p) const {
    const auto [x, y, z] = from_displacement(p);
    return {x, size[1] + y, size[2] + z};
  }
  [[nodiscard]] MicronPoint to_displacement(const std::array<double, 3>& q) const {
    return {-q[1] * voxel_um.ap, -q[2] * voxel_um.dv, q[0] * voxel_um.ml};
  }
  [[nodiscard]] MicronPoint to_position(const std::array<double, 3>& q) const {
    return to_displacement({q[0], q[1] - size[1], q[2] - size[2]});
  }
};

// A picture of the whole brain, such as a template or a Nissl volume. Tissue is bright, with a
// median of 1, and the space around it is 0.
struct Reference {
  std::string name;
  Volume<float> volume;
};

struct Atlas {
  std::string name;  // As in its metadata, such as "allen_mouse".
  Ontology ontology;
  Labels labels;  // At the atlas's finest resolution.

  // The rest is on one coarser grid of about a million voxels (100 µm for the mouse), so the cost
  // of a search does not depend on the atlas's resolution.
  // How much of each voxel is brain, 0 to 1. Unlabelled space inside the brain counts.
  Volume<float> tissue;
  // Never empty: an atlas with labels only gets three paintings.
  std::vector<Reference> references;
  bool painted = false;

  MicronPoint extent_um;  // The volume's far corner.
  Bounds brain;           // The box around the tissue.
  double midline_um = 0;  // Points with a larger ML coordinate are on the animal's right.
  std::optional<MicronPoint> bregma;
  // How far the nose points below where it would in a flat skull.
  double pitch_deg = 0;
  QuickNiiSpace quicknii;

  // The middle of the volume. Depths are measured on lines through it.
  [[nodiscard]] MicronPoint centre() const { return 0.5 * extent_um; }
  // Microns posterior, ventral and to the right of bregma in the flat skull, if bregma is known.
  [[nodiscard]] std::optional<MicronPoint> from_bregma(MicronPoint point) const {
    if (!bregma) return std::nullopt;
    const MicronPoint p = point - *bregma;
    const double c = std::cos(to_radians(pitch_deg));
    const double s = std::sin(to_radians(pitch_deg));
    return MicronPoint{c * p.ap - s * p.dv, s * p.ap + c * p.dv, p.ml};
  }
};

}  // namespace jetmatch
