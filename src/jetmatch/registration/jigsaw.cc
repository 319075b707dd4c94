#include "jetmatch/registration/jigsaw.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// The puzzle has this many pixels along the side of a square of the tissue's area.
constexpr double kPuzzleSide = 52;
// Room for the fragments to move into, in the puzzle's pixels.
constexpr int kMargin = 12;
// A fine pixel is tissue only if nearly all of it is, so that a narrow tear stays open. A pixel of
// the puzzle counts with far less, so that a thin fragment keeps some.
constexpr double kSolidShare = 0.8;
constexpr double kFaintShare = 0.2;
// In the puzzle's pixels. A bend follows a smaller move, which may also be anatomy.
constexpr double kLeastMove = 1.2;
// Motions that are closer than this are one answer, found twice.
constexpr double kSameMove = 0.5;

double area_within(const Contours& outlines) {
  double twice = 0;
  for (const auto& outline : outlines) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const PixelPoint a = outline[i];
      const PixelPoint b = outline[(i + 1) % outline.size()];
      twice += a.x * b.y - a.y * b.x;
    }
  }
  return std::abs(twice) / 2;
}

// The root mean square of the distance between where two rigid motions take a shape.
double disagreement(const Affine2& a, const Affine2& b, const Spread& shape) {
  const double turn = length(a.linear({1, 0}) - b.linear({1, 0}));
  return std::hypot(length(a(shape.centre) - b(shape.centre)),
                    turn * std::sqrt(shape.xx + shape.yy));
}

}  // namespace

Jigsaw::Jigsaw(const Contours& covered, const Drawing& draw) {
  if (covered.empty()) return;
  const cv::Rect2d box = bounds_of(covered);
  const double pixel = std::max(std::sqrt(area_within(covered)) / kPuzzleSide,
                                std::max(box.width, box.height) / (4 * kPuzzleSide));
  const cv::Size size(cvCeil(box.width / pixel) + 2 * kMargin,
                      cvCeil(box.height / pixel) + 2 * kMargin);
  to_image_ = {pixel, 0, box.x - kMargin * pixel, 0, pixel, box.y - kMargin * pixel};
  fine_to_image_ = to_image_ * Affine2::scaling(1.0 / kFiner, 1.0 / kFiner);
  const Image finest = share_of(
      enclosed(covered, Affine2::scaling(2, 2) * fine_to_image_.inverse(), size * 2 * kFiner));
  tissue_ = resized(finest, size * kFiner) > kSolidShare;
  fragments_ = fragments_of(tissue_);
  if (fragments_.count == 1) return;
  puzzle_ = {draw(to_image_, size), resized(finest, size), {{}, fragments_.count}};
  fine_ = {draw(fine_to_image_, size * kFiner), resized(finest, size * kFiner), fragments_};
  cv::resize(fragments_.nearest, puzzle_.fragments.nearest, size, 0, 0, cv::INTER_NEAREST);
  for (int i = 0; i < fragments_.count; ++i)
    spreads_.push_back(
        spread_of((puzzle_.fragments.nearest == i) & (puzzle_.tissue > kFaintShare)));
}

std::vector<Affine2> Jigsaw::motions_in(const Mapping& pieces) const {
  std::vector<Affine2> motions(fragments_.count);
  for (int i = 0; i < fragments_.count; ++i) {
    cv::Point deepest;
    cv::minMaxLoc(distance_from((fragments_.nearest != i) | ~tissue_), nullptr, nullptr, nullptr,
                  &deepest);
    const Piece& piece =
        pieces.pieces[pieces.piece_at(fine_to_image_({deepest.x + 0.5, deepest.y + 0.5}))];
    motions[i] = to_image_.inverse() * piece.affine * to_image_;
  }
  return motions;
}

std::vector<Affine2> Jigsaw::snug(std::vector<Affine2> motions) const {
  const Affine2 to_fine = Affine2::scaling(kFiner, kFiner);
  for (Affine2& motion : motions) motion = to_fine * motion * to_fine.inverse();
  motions = close_seams(fine_, std::move(motions));
  for (Affine2& motion : motions) motion = to_fine.inverse() * motion * to_fine;
  return motions;
}

std::vector<Affine2> Jigsaw::notable(std::vector<Affine2> motions) const {
  const Affine2 back = motions[0].inverse();
  for (int i = 0; i < fragments_.count; ++i) {
    motions[i] = back * motions[i];
    if (disagreement(motions[i], {}, spreads_[i]) < kLeastMove) motions[i] = {};
  }
  return motions;
}

bool Jigsaw::differ(std::span<const Affine2> a, std::span<const Affine2> b) const {
  for (int i = 0; i < fragments_.count; ++i) {
    if (disagreement(a[i], b[i], spreads_[i]) > kSameMove) return true;
  }
  return false;
}

Mapping Jigsaw::mapping_of(std::span<const Affine2> motions) const {
  Mapping mapping;
  for (int i = 1; i < fragments_.count; ++i) {
    if (motions[i] == Affine2()) continue;
    mapping.pieces.push_back(
        {.affine = to_image_ * motions[i] * to_image_.inverse(),
         .mask = transformed(outlines_of(fragments_.nearest == i), fine_to_image_)});
  }
  return mapping;
}

}  // namespace jetmatch
