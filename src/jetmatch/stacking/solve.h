#pragma once

#include <span>
#include <vector>

#include "jetmatch/stacking/view.h"

#include "jetmatch/registration/coarse_to_fine.h"

namespace jetmatch::serial {

// What was measured between two sections; `first` is before `second`.
struct Link : Pair {
  // From the first section's coordinates to the second's. The centre is in the first's; the radius
  // and the error are in units of the frame.
  Motion motion;
  // As in ViewMatch.
  double agreement = 0;
  double significance = 0;
};

// What the poses leave of a link: a map of the frame, which is the identity if they fit it.
[[nodiscard]] Affine2 leftover(const Link& link, std::span<const Piece> poses);

// Moves all sections together to fit the links, discounting those that the rest contradict. Links
// to a section count by its `reliance`, from almost 0 to 1. Returns how far each section may be
// from where its neighbours would have it, in units of the frame.
std::vector<double> solve_poses(const Series& series, std::span<const Link> links,
                                std::span<const double> reliance, Model model,
                                std::span<Piece> poses);

// Takes the gradual change of size and proportions out of the poses: that is the specimen's form.
void restore_form(const Series& series, std::span<const double> reliance, Model model,
                  std::span<Piece> poses);

// Bends all sections together, in the same way. Row k of `shifts` holds x and y, for each node of
// `lattice`, of the bend from the first section of links[k] to its second, as they are now posed.
void solve_bends(std::span<const Link> links, const cv::Mat1d& shifts, const Lattice& lattice,
                 std::span<const double> reliance, std::span<Piece> poses);

}  // namespace jetmatch::serial
