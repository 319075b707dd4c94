#pragma once

#include <functional>
#include <span>
#include <vector>
#include "jetmatch/base/run.h"
#include "jetmatch/registration/view.h"

namespace jetmatch {

// Two images that are compared, and the size of pixel at which they are.
struct Pair {
  int first = 0;
  int second = 0;
  double pixel = 1;
};

// What a recipe does at one resolution. All but `solve` are called from any thread.
struct Level {
  // Pairs that share an image should lie near each other, so that they share its view.
  std::vector<Pair> pairs;
  int most_rounds = 1;
  // Of an image as it now lies.
  std::function<JetView(int image, double pixel)> view;
  std::function<void(std::size_t pair, const JetView& first, const JetView& second)> measure;
  // Moves the images to fit what was measured, and returns the pairs to measure again.
  std::function<std::vector<std::size_t>()> solve;
};

// Views, measures and solves each level in turn until it settles. A level is planned only once the
// coarser ones have moved the images. Few views are in memory at a time, however many pairs there
// are, and the result does not depend on the number of threads.
void register_images(std::span<const std::function<Level()>> levels, Run& run);

}  // namespace jetmatch
