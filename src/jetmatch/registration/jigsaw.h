#pragma once

#include <functional>
#include <span>
#include <vector>
#include "jetmatch/geometry/mapping.h"
#include "jetmatch/image/frame.h"
#include "jetmatch/registration/reassemble.h"

namespace jetmatch {

// An image's tissue as a Puzzle, and the way between that puzzle's motions and a Mapping of the
// image. Motions are in the puzzle's pixels, one for each fragment.
class Jigsaw {
 public:
  // Fragments are found on pixels this many times as fine as the puzzle's.
  static constexpr int kFiner = 2;
  // A picture of `size` whose position p shows the image at to_image(p).
  using Drawing = std::function<Image(const Affine2& to_image, cv::Size size)>;

  Jigsaw() = default;
  // `covered` outlines the tissue, in the image's pixels.
  Jigsaw(const Contours& covered, const Drawing& draw);

  // The rest has a meaning only if it has.
  [[nodiscard]] bool has_pieces() const { return fragments_.count > 1; }
  [[nodiscard]] const Puzzle& puzzle() const { return puzzle_; }
  [[nodiscard]] const Affine2& to_image() const { return to_image_; }
  [[nodiscard]] PixelPoint centre_of(int fragment) const { return spreads_[fragment].centre; }

  // On the finer pixels.
  [[nodiscard]] const Puzzle& fine() const { return fine_; }
  [[nodiscard]] const Mask& fine_tissue() const { return tissue_; }
  [[nodiscard]] const Fragments& fine_fragments() const { return fragments_; }
  [[nodiscard]] const Affine2& fine_to_image() const { return fine_to_image_; }

  // As close_seams, on the finer pixels.
  [[nodiscard]] std::vector<Affine2> snug(std::vector<Affine2> motions) const;
  // The motions as the largest fragment sees them, less those that a bend can follow.
  [[nodiscard]] std::vector<Affine2> notable(std::vector<Affine2> motions) const;
  [[nodiscard]] bool differ(std::span<const Affine2> a, std::span<const Affine2> b) const;

  // A piece for each fragment that moves, which takes the nearest glass with it. The largest stays.
  [[nodiscard]] Mapping mapping_of(std::span<const Affine2> motions) const;
  [[nodiscard]] std::vector<Affine2> motions_in(const Mapping& pieces) const;

 private:
  Affine2 to_image_;
  Affine2 fine_to_image_;
  Puzzle puzzle_;
  Puzzle fine_;
  Mask tissue_;
  Fragments fragments_;
  std::vector<Spread> spreads_;
};

}  // namespace jetmatch
