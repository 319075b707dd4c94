#include "jetmatch/placement/mend.h"

#include <opencv2/core.hpp>
#include <utility>
#include "jetmatch/image/mask.h"
#include "jetmatch/placement/restain.h"

#include "jetmatch/image/tissue.h"

namespace jetmatch {

Mender::Mender(const Specimen& specimen) : specimen_(specimen) {
  const Closeup& closeup = specimen.closeup();
  if (specimen.is_part() || closeup.sparse) return;
  jigsaw_ = Jigsaw(closeup.covered, [&](const Affine2& to_image, cv::Size size) {
    return warped_smoothly(closeup.picture(), closeup.to_picture * to_image, size);
  });
}

std::optional<Mended> Mender::mended(std::vector<Affine2> motions,
                                     std::span<const Affine2> before) const {
  motions = jigsaw_.notable(jigsaw_.snug(std::move(motions)));
  if (!jigsaw_.differ(motions, before)) return std::nullopt;
  Mapping pieces = jigsaw_.mapping_of(motions);
  if (pieces.pieces.size() == 1) return Mended{pieces, specimen_};
  const Affine2 to_fine = Affine2::scaling(Jigsaw::kFiner, Jigsaw::kFiner);
  for (Affine2& motion : motions) motion = to_fine * motion * to_fine.inverse();
  const Image& tissue = jigsaw_.fine().tissue;
  const Fragments& fragments = jigsaw_.fine().fragments;
  const Closeup& closeup = specimen_.closeup();
  const Image picture = warped_smoothly(
      uncompressed(closeup.picture()), closeup.to_picture * jigsaw_.fine_to_image(), tissue.size());
  const Image cover = assembled(tissue, fragments, motions);
  const Image whole = assembled(picture, fragments, motions) / cv::max(cover, 1);
  double moved = 0;
  for (int i = 0; i < fragments.count; ++i) {
    if (motions[i] != Affine2()) moved += tissue.dot(share_of(fragments.nearest == i));
  }
  const Mask outline = without_holes(closed(cover > 0.5, 2));
  if (cv::countNonZero(outline) == 0) return std::nullopt;
  return Mended{std::move(pieces), specimen_.rearranged(whole, outline, jigsaw_.fine_to_image()),
                moved / cv::sum(tissue)[0]};
}

std::optional<Mended> Mender::by_edges() const {
  const std::vector<Affine2> still(jigsaw_.puzzle().fragments.count);
  return mended(reassemble(jigsaw_.puzzle(), nullptr, still), still);
}

std::optional<Mended> Mender::by_atlas(const AtlasViews& views, const Fit& fit,
                                       const Mapping& so_far) const {
  const Puzzle& puzzle = jigsaw_.puzzle();
  const std::vector<Affine2> before = jigsaw_.motions_in(so_far);
  const cv::Size size = puzzle.picture.size();
  const Restainer atlas(views, fit.plane * jigsaw_.to_image(), size);
  const Image cover = assembled(puzzle.tissue, puzzle.fragments, before);
  const Image picture = assembled(puzzle.picture, puzzle.fragments, before) / cv::max(cover, 1);
  const Pattern pattern{resized(atlas.like(picture, share_of(cover > 0.9), {}, true).picture, size),
                        resized(atlas.solid(), size)};
  return mended(reassemble(puzzle, &pattern, before), before);
}

}  // namespace jetmatch
