#pragma once

#include <functional>

#include "jetmatch/base/run.h"
#include "jetmatch/shapes/gallery.h"
#include "jetmatch/shapes/shape_encoder.h"

namespace jetmatch {

// The score of an image against itself.
[[nodiscard]] inline float perfect_score(const ShapeModel& model) {
  return model.is_distance() ? 0 : 1;
}

// Every entry against every other. It is symmetric: where the lattice moves, a score is the mean of
// matching each to the other. Fields are too large to keep, so describe(i) is then asked for
// entry i's, from any thread.
[[nodiscard]] cv::Mat1f score_matrix(const Gallery& gallery,
                                     const std::function<Description(std::size_t)>& describe,
                                     Run& run);

}  // namespace jetmatch
