#pragma once

#include <cmath>
#include <opencv2/core.hpp>
#include <vector>
#include "jetmatch/atlas/cut.h"
#include "jetmatch/atlas/prepare.h"

namespace jetmatch {

// A made-up brain of 10 x 6 x 8 mm: an egg, symmetric about its midline, with nuclei of random size
// and shade. Region 1 is the root, 2 the tissue between the nuclei, and the rest the nuclei.
inline const Atlas& phantom() {
  static const Atlas made = [] {
    constexpr int kNuclei = 70;
    const VoxelGrid grid{{56, 36, 46}, {200, 200, 200}, {100, 100, 100}};
    Atlas atlas{.name = "phantom",
                .ontology = {{}, {1, "root", "root"}, {2, "ground", "ground", 1}},
                .labels = {grid},
                .extent_um = {11'200, 7200, 9200},
                .midline_um = 4600};
    atlas.quicknii = {"phantom.cutlas", {46, 56, 36}, grid.voxel_um};
    cv::RNG random(7);
    std::vector<MicronPoint> centres;
    std::vector<double> radii;
    std::vector<float> shades{0, 0, 1};
    for (std::uint32_t id = 3; id < 3 + kNuclei; ++id) {
      atlas.ontology.push_back({id, "n" + std::to_string(id), "nucleus", 1});
      centres.push_back({random.uniform(-4500., 4500.), random.uniform(-2500., 2500.),
                         random.uniform(0., 3500.)});
      radii.push_back(random.uniform(500., 1100.));
      shades.push_back(random.uniform(0.3F, 2.0F));
    }
    Volume<float> stain{grid};
    for (int line = 0; line < grid.shape[0] * grid.shape[1]; ++line) {
      const int ap = line / grid.shape[1];
      std::vector<RegionIndex> row(grid.shape[2]);
      for (int ml = 0; ml < grid.shape[2]; ++ml) {
        MicronPoint p =
            grid.to_micron({1.0 * ap, 1.0 * (line % grid.shape[1]), 1.0 * ml}) - atlas.centre();
        p.ml = std::abs(p.ml);
        if (std::hypot(p.ap / 5000, p.dv / 3000, p.ml / (3700 - 0.15 * p.dv)) < 1) row[ml] = 2;
        for (int i = 0; i < kNuclei && row[ml] == 2; ++i) {
          if (length(p - centres[i]) < radii[i]) row[ml] = static_cast<RegionIndex>(3 + i);
        }
        stain.voxels.push_back(shades[row[ml]]);
      }
      atlas.labels.append_row(row);
    }
    prepare(atlas, grid, {{"stain", stain}});
    return atlas;
  }();
  return made;
}

// A coronal picture of it is this large, with pixels of 50 µm.
inline const cv::Size kPhantomPicture(200, 160);

inline Plane phantom_plane(double depth_um, Tilt tilt = {}) {
  return upright_plane(cut_at(depth_um, tilt), CuttingPlane::kCoronal, phantom().centre()) *
         Affine2{50, 0, -5000, 0, 50, -4000};
}

inline Image phantom_picture(const Plane& plane) {
  return cut(phantom().references[0].volume, plane, kPhantomPicture);
}

}  // namespace jetmatch
