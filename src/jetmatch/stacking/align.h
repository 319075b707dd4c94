#pragma once

#include <string>
#include <vector>

#include "jetmatch/stacking/view.h"

namespace jetmatch::serial {

struct AlignedSection {
  Piece pose;
  // How far it may be from where its neighbours would have it, in units of the frame. It says
  // nothing of slow drift, which no method can tell from the specimen's own curve.
  double error = 0;
  // With the neighbour that it matches best, from 0 to 1.
  double agreement = 0;
  // Why a person should look at it, if they should.
  std::string doubt;
};

// The paper's search space for two sections that were matched (Okada and Lyons, Fig. 13).
struct PairSurface {
  int first = 0;
  int second = 0;
  double agreement = 0;
  // Mean similarity of jets as the first's graph slides over the second from where it fits. Cells
  // are `step` units of the frame apart.
  cv::Mat1f similarity;
  double step = 0;
};

struct Alignment {
  std::vector<AlignedSection> sections;
  std::vector<PairSurface> pairs;
};

// Aligns sections to each other: a coarse search between neighbours at every rotation, then phase
// matches to several neighbours at finer and finer resolution, solved together each time. The
// elastic model also mends the slices of torn sections.
//
// No section may be blank. The frame is that of one sound section; see frame.h. The result does
// not depend on the number of threads.
[[nodiscard]] Alignment align_series(Series& series, Model model, Run& run);

}  // namespace jetmatch::serial
