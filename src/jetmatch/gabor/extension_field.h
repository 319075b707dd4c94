#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "jetmatch/gabor/bank.h"
#include "jetmatch/image/image.h"

namespace jetmatch {

enum class FieldKind {
  kNone,
  kNarrow,  // Directions within 15 degrees of the edge's; each orientation excites only itself.
  kBroad,   // Within 90 degrees; each place excites the orientation of the field's direction there.
  kBipole,  // Narrow, but only as much as the weaker of the two lobes supports.
};

// How an edge excites its likely continuations (Kalocsai 2000, eq. 7). Each point is reached by
// the circle tangent to the edge: strength = exp(-(arc / reach)²) exp(-(curvature * radius)²).
struct ExtensionField {
  FieldKind kind = FieldKind::kNone;
  // In pixels.
  double reach = 0;
  double radius = 0;

  struct Sample {
    double strength;
    // Of the circle at that point, relative to the edge; clockwise on the screen, in radians.
    double direction;
  };
  // For an edge along the x axis at (0, 0). Nothing outside the field's two wedges.
  [[nodiscard]] std::optional<Sample> at(PixelPoint offset) const;
  // The distance beyond which the field is taken as zero, in pixels.
  [[nodiscard]] double extent() const;

  friend bool operator==(const ExtensionField&, const ExtensionField&) = default;
};

// The unit vector along the lines that an orientation of the bank answers to.
[[nodiscard]] PixelPoint line_direction(const Bank& bank, int orientation);

// A field on a grid of cells: what a cell of each orientation gives to those around it. Strengths
// are scaled so that the narrow field sums to 1.
struct Connections {
  // Cells side by side in a row.
  struct Stretch {
    int source;
    // The orientation that receives (broad), the lobe (bipole), or 0 (narrow).
    int subregion;
    // Of its first cell from the one that gives.
    cv::Point offset;
    int length;
    // Index of its first weight.
    int first;
  };

  FieldKind kind = FieldKind::kNone;
  int orientations = 0;
  // In cells.
  int radius = 0;
  std::vector<Stretch> stretches;
  std::vector<float> weights;

  [[nodiscard]] int subregions() const;
  // For planes of `size` whose cells are `stride` pixels apart. They take longer to work out than a
  // small image takes to describe, so the last few are kept.
  [[nodiscard]] static std::shared_ptr<const Connections> of(const ExtensionField& field,
                                                             const Bank& bank, cv::Size size,
                                                             int stride);

  // What Extension::excitation gives at one cell, for all scales. `values` has whole scales for
  // each cell of `size`, row by row, and `out` has room for one cell's.
  void excitation_at(cv::Point cell, std::span<const float> values, cv::Size size,
                     std::span<float> out) const;
};

// Spreads activations through a field in one pass (eq. 8). Any number of threads may use it at
// once.
class Extension {
 public:
  // For planes of `size` whose cells are `stride` pixels apart.
  Extension(const ExtensionField& field, const Bank& bank, cv::Size size, int stride);

  // What each orientation receives from one scale's planes. Nothing comes from beyond the planes'
  // edges.
  [[nodiscard]] std::vector<Image> excitation(std::span<const Image> planes) const;

 private:
  FieldKind kind_;
  cv::Size padded_;
  // Spectra of each source orientation's subregions: one for each target orientation (broad), one
  // for each lobe (bipole), or just one (narrow).
  std::vector<std::vector<Image>> subregions_;
};

}  // namespace jetmatch
