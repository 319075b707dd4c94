#pragma once

#include <span>
#include <vector>
#include "jetmatch/placement/mount.h"
#include "jetmatch/placement/restain.h"
#include "jetmatch/registration/residual_flow.h"
#include "jetmatch/study/correction.h"

namespace jetmatch {

// A section on its plane. What it refers to must outlive it.
struct WarpTask {
  const Specimen& specimen;
  // How its pieces move back into place, before `fit` applies.
  const Mapping& pieces;
  Fit fit;
  // In the specimen's pixels.
  std::span<const Landmark> landmarks;
};

// One level of detail of the fit. Lengths are in the pixels of the mount's canvas.
struct WarpScale {
  // The side of a pixel, and of a cell of the bend's lattice.
  int shrink;
  int cell;
  // Between the graph's nodes.
  int node_spacing;
  int rounds;
  // As in Elasticity.
  double stretching;
  double bending;
};

// The bend of one section while it is fitted.
class SectionWarp {
 public:
  // The atlas is drawn with `atlas_shrink` canvas pixels to a pixel, in the `series`' tints.
  SectionWarp(const AtlasViews& views, const WarpTask& task, int atlas_shrink, const Tints& series,
              Bend start = {});

  // What the last round of a fit saw.
  struct Evidence {
    // Its flow is in the canvas's pixels.
    Residual residual;
    ElasticFit fit;
  };
  Evidence fit(const WarpScale& scale, ResidualMeter& meter);

  // The atlas in the stain of the section as it now lies.
  [[nodiscard]] Restainer::Likeness restained() const;
  // The specimen with the bend so far taken out of it.
  [[nodiscard]] Specimen unbent() const;
  // A picture of the atlas's plane, laid on a canvas `shrink` times smaller.
  [[nodiscard]] Image laid(const Image& on_plane, int shrink) const;

  // On such a canvas: where something else comes to lie on the same part of the plane, as over a
  // gap that has closed.
  [[nodiscard]] Mask taken(int shrink) const;
  // From 0 to 1, on such a canvas: where the section shows nothing though the atlas has tissue.
  [[nodiscard]] Image blank(int shrink) const;

  [[nodiscard]] const Closeup& closeup() const { return task_.specimen.closeup(); }
  [[nodiscard]] const Mount& mount() const { return mount_; }
  [[nodiscard]] const Restainer& atlas() const { return atlas_; }
  [[nodiscard]] const Bend& bend() const { return bend_; }

 private:
  // The share of `blank` that is likely to be tissue.
  [[nodiscard]] Image unstained(int shrink) const;
  [[nodiscard]] std::vector<NodeFlow> pins() const;

  WarpTask task_;
  int atlas_shrink_;
  const Tints& series_;
  Mount mount_;
  Restainer atlas_;
  // On the plane: where tissue may lie unseen.
  Image reach_;
  Bend bend_;
};

}  // namespace jetmatch
