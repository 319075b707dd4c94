#pragma once

#include <optional>
#include <span>
#include <vector>
#include "jetmatch/base/run.h"
#include "jetmatch/shapes/decision.h"
#include "jetmatch/shapes/gallery.h"
#include "jetmatch/shapes/shape_match.h"
#include "jetmatch/study/image_source.h"

namespace jetmatch {

struct Identification {
  struct Ranked {
    // Index into the gallery.
    std::size_t entry = 0;
    // By the rule: the graph's score, the share of the nodes' votes, or minus the distance from the
    // mean position.
    double score = 0;
    double graph_score = 0;
    int votes = 0;
    double strain = 0;
    // See ShapeMatch.
    double rotation = 0;
    double scale = 1;
  };
  struct Winner {
    std::size_t entry = 0;
    float score = 0;
  };

  ImageSource probe;
  // Best first.
  std::vector<Ranked> ranking;
  std::optional<double> mean_position;
  // The entry that each node likes best; nothing at a blank node.
  std::vector<std::optional<Winner>> winners;
  // The probe's own lattice and the best entry's fit, in pixel indices after any resizing; and the
  // map back to the probe's.
  Lattice lattice;
  ShapeMatch best;
  Affine2 to_input;
  // The entry that is this probe, if it was left out.
  std::optional<std::size_t> left_out;
};

// Okada and Lyons' classifier: matches each entry of a gallery to a probe, and ranks them.
struct Classifier {
  const Gallery& gallery;
  const ShapeModel& model;
  // The number in each entry's name; empty if the names are not numbered.
  std::span<const std::optional<int>> positions;
  Decide rule = Decide::kSum;
  // Ranks to keep; 0 keeps all.
  int top = 0;

  // Fills in all but what `Identification` says of the probe itself. `entries` are those to try,
  // and there must be one.
  [[nodiscard]] Identification classify(const Description& probe,
                                        std::span<const std::size_t> entries, Run& run) const;
};

}  // namespace jetmatch
