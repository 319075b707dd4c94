#pragma once

#include <optional>
#include <span>
#include <vector>
#include "jetmatch/placement/fit.h"
#include "jetmatch/placement/specimen.h"
#include "jetmatch/registration/jigsaw.h"

namespace jetmatch {

// A torn section put together again.
struct Mended {
  // A rigid motion for each piece. The largest stays where it is.
  Mapping pieces;
  Specimen specimen;
  // Of the tissue.
  double moved_share = 0;
};

// Proposes how the loose pieces of one specimen belong together. The specimen must outlive it.
class Mender {
 public:
  explicit Mender(const Specimen& specimen);

  [[nodiscard]] bool has_pieces() const { return jigsaw_.has_pieces(); }
  // By their edges alone. Each gives nothing if no piece would move farther than a warp can.
  [[nodiscard]] std::optional<Mended> by_edges() const;
  // By the atlas too, where `fit` places the specimen with its pieces moved as in `so_far`.
  [[nodiscard]] std::optional<Mended> by_atlas(const AtlasViews& views, const Fit& fit,
                                               const Mapping& so_far) const;

 private:
  [[nodiscard]] std::optional<Mended> mended(std::vector<Affine2> motions,
                                             std::span<const Affine2> before) const;

  const Specimen& specimen_;
  Jigsaw jigsaw_;
};

}  // namespace jetmatch
