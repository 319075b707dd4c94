#pragma once

#include <functional>
#include <optional>

#include "jetmatch/image/tissue.h"

namespace jetmatch {

// How much some tissue looks like one section of an atlas.
struct Resemblance {
  // Comparable between pictures of one stain.
  double score = 0;
  // Comparable between stains: about 0.3 by chance, and over 1 for most sections.
  double lead = 0;
  // The logarithm of the microns in a pixel, at the best fit.
  double log_scale = 0;
  // If it is one hemisphere, the way in which the other would lie. Otherwise zero.
  PixelPoint to_twin;
};

// Readings of a picture are proposed without an atlas, and this chooses between them. It may be
// told the scale to expect, and is called from any thread.
using Judge = std::function<Resemblance(const Tissue& tissue, std::optional<double> log_scale)>;

// With no atlas, a section is what is solid, symmetric and not long.
[[nodiscard]] Resemblance judge_by_shape(const Tissue& tissue, std::optional<double> log_scale);

}  // namespace jetmatch
