#pragma once

#include <vector>
#include "jetmatch/placement/fit.h"
#include "jetmatch/placement/specimen.h"
#include "jetmatch/registration/elastic.h"

namespace jetmatch {

// A section as it lies on its slide, drawn on a canvas whose pixels are square in the atlas.
class Mount {
 public:
  // `pieces` says how each piece of the specimen moves back into place, and `fit` where the
  // section then lies.
  Mount(const AtlasViews& views, const Specimen& specimen, const Mapping& pieces, const Fit& fit);

  // From the canvas's pixels, before they have moved or after, to the image's.
  [[nodiscard]] const Affine2& to_image() const { return to_image_; }
  [[nodiscard]] cv::Size size() const { return picture_.size(); }
  // Compressed density.
  [[nodiscard]] const Image& picture() const { return picture_; }
  // The size of the closeup's pixels, in the canvas's.
  [[nodiscard]] double detail() const { return detail_; }
  // Sound tissue that shows.
  [[nodiscard]] const Mask& tissue() const { return tissue_; }
  [[nodiscard]] const Mask& damaged() const { return damaged_; }
  // What lies within the image.
  [[nodiscard]] const Mask& scanned() const { return scanned_; }
  // From tissue, sound or not, in pixels.
  [[nodiscard]] const Image& distance() const { return distance_; }

  // Where `p` comes to lie once it has been bent, and then moved with its piece.
  [[nodiscard]] PixelPoint moved(PixelPoint p, const Bend& bend) const;
  // The same for each pixel of a canvas `shrink` times smaller, as cv::remap takes them. The bend's
  // lattice must start at the corner, and its cells must be whole pixels that fill the canvas.
  [[nodiscard]] cv::Mat2f positions(const Bend& bend, int shrink) const;
  // The move before its piece's motion that has the effect of `move` after it.
  [[nodiscard]] PixelPoint within_piece(PixelPoint p, PixelPoint move) const;

  // Tissue holds the nodes together. One on glass goes with the nearest tissue. Pieces that have
  // been put edge to edge are stitched where the atlas has no edge: `inland`, on the plane, is the
  // distance from its edges in pixels, for a canvas of any size.
  [[nodiscard]] Bonds bonds(const Lattice& lattice, const Image& inland) const;

 private:
  [[nodiscard]] cv::Point pixel_at(PixelPoint p) const;
  [[nodiscard]] std::vector<Stitch> stitches(const Lattice& lattice, const Image& inland) const;

  Affine2 to_image_;
  Image picture_;
  double detail_;
  double patchiness_;
  Mask tissue_;
  Mask damaged_;
  Mask scanned_;
  Image distance_;
  // For each pixel, the nearest of `shore_`, counted from 1.
  cv::Mat1i nearest_;
  std::vector<cv::Point> shore_;
  cv::Mat1b piece_;
  std::vector<Affine2> motions_;
};

}  // namespace jetmatch
