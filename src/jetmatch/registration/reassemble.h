#pragma once

#include <span>
#include <vector>
#include "jetmatch/image/fragments.h"

namespace jetmatch {

// A section and its fragments, with some 60 pixels across it.
struct Puzzle {
  Image picture;
  // How much of each pixel is tissue.
  Image tissue;
  Fragments fragments;
};

// How the whole should look, on pixels of about the same size.
struct Pattern {
  Image picture;
  Image tissue;
  // From the puzzle's pixels, where its largest fragment is thought to lie.
  Affine2 from_puzzle;
};

// A rigid motion for each fragment that puts it edge to edge with the larger ones and, if there is
// a pattern, where it fills and resembles that. Each is sought within about a third of the
// section's width and 40° of its `start`. With no pattern, a small one goes with its neighbour.
[[nodiscard]] std::vector<Affine2> reassemble(const Puzzle& puzzle, const Pattern* pattern,
                                              std::vector<Affine2> start);

// The nearest motions at which the fragments meet edge to edge and their pictures run on across the
// seams. It is worth a finer puzzle.
[[nodiscard]] std::vector<Affine2> close_seams(const Puzzle& puzzle, std::vector<Affine2> motions);

// The sum of the fragments of `image`, which has the puzzle's pixels, once they have moved.
[[nodiscard]] Image assembled(const Image& image, const Fragments& fragments,
                              std::span<const Affine2> motions);

}  // namespace jetmatch
