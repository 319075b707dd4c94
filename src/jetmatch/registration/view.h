#pragma once

#include <map>
#include <mutex>
#include "jetmatch/gabor/phase_field.h"
#include "jetmatch/registration/elastic.h"
#include "jetmatch/registration/motion.h"

namespace jetmatch {

// The jets of an image as it now lies in some frame, at one resolution.
struct JetView {
  // From the field's pixel indices.
  Affine2 to_frame;
  PhaseField phases;
  // The magnitudes, in a view that has them.
  JetField field;
  // Empty for a view that is only matched to.
  Graph graph;
};

// Phases are enough for match_views and bend_between. Sliding a graph takes magnitudes too.
enum class ViewParts { kPhases, kMagnitudesToo };

// Makes views with one bank, and keeps their transforms. Any number of threads may use it at once.
class Viewer {
 public:
  // The finest kernels' envelopes are too narrow to interpolate between cells farther apart.
  static constexpr int kStride = 2;

  explicit Viewer(const Bank& bank) : bank_(bank) {}

  // `image` has pixels of size `pixel`, starts `corner` of them from the frame's origin, and must
  // have an empty margin, since the transform wraps round. Nodes are `node_spacing` pixels apart,
  // a multiple of kStride, and weighed by their contrast; with 0 there are none.
  [[nodiscard]] JetView view(const Image& image, cv::Point corner, double pixel, int node_spacing,
                             ViewParts parts = ViewParts::kPhases);

 private:
  Bank bank_;
  std::mutex mutex_;
  std::map<std::pair<int, int>, GaborTransform> transforms_;
};

// Which nodes to believe most.
enum class Emphasis {
  kContrast,
  // The same, at the scales at which the two images are found to agree.
  kShared,
  // Faint specks, and hardly any strong edge.
  kTexture,
};

// How two views differ, as a map from the frame around the first to the frame around the second.
struct ViewMatch {
  // In units of the frame.
  Motion motion;
  // How well the phases agree under that map, from 0 to 1; 0 if too few nodes were found to tell.
  double agreement = 0;
  // Of the scale that they most surely share, in multiples of what chance gives.
  double significance = 0;
};

// For views of one resolution that are within a few of their pixels of each other. The nodes are
// followed `rounds` times, each time from the last fit; with kShared only until the fit settles.
// Each may have opposite contrast in the two.
[[nodiscard]] ViewMatch match_views(const JetView& a, const JetView& b, Emphasis emphasis,
                                    Model model, const Tolerance& tolerance, int rounds);

// The same with a smooth bend, in the frame. It is zero if noise could explain it.
[[nodiscard]] Bend bend_between(const JetView& a, const JetView& b, const Elasticity& elasticity);

}  // namespace jetmatch
