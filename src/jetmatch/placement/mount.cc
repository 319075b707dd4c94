#include "jetmatch/placement/mount.h"

#include <algorithm>
#include <cmath>
#include <opencv2/imgproc.hpp>
#include <tuple>
#include "jetmatch/image/enclosure.h"

#include "jetmatch/image/mask.h"

namespace jetmatch {
namespace {

// The canvas's pixel, in the atlas's units.
constexpr double kPixelUnits = 0.25;
// Empty pixels around the tissue, and what each side is a multiple of, for quick transforms.
constexpr int kMargin = 28;
constexpr int kSideStep = 32;
// The longest side, which bounds the work if a wrong fit makes the section huge.
constexpr int kLongestSide = 768;
// The outlines of pieces are good to this many pixels.
constexpr int kSliver = 3;
// A bond loses most of its strength across glass this deep, in pixels, but never all.
constexpr double kCuttingGap = 1.5;
constexpr double kWeakestBond = 0.01;
// Nodes more than a cell from the tissue only follow it.
constexpr double kAfloatBond = 0.1;
// In pixels: how far a seam must lie from the atlas's own edges, and how wide it may be left.
constexpr double kLeastInland = 3;
constexpr double kWidestSeam = 4;
// As a certainty: about as firm as tissue.
constexpr double kStitchFirmness = 0.5;

std::pair<Affine2, cv::Size> canvas_around(const Specimen& specimen, const Mapping& pieces,
                                           const Fit& fit, const AtlasViews& views) {
  const Plane& plane = fit.plane;
  const Plane upright = views.upright(views.cut_of(plane));
  const PixelPoint origin = upright.project(plane.origin);
  const PixelPoint right = upright.project(plane({1, 0})) - origin;
  const PixelPoint down = upright.project(plane({0, 1})) - origin;
  const Affine2 to_microns{right.x, down.x, 0, right.y, down.y, 0};
  std::vector<cv::Point2f> points;
  const auto add = [&](PixelPoint p) {
    points.emplace_back(cv::Point2d(to_microns(p).x, to_microns(p).y));
  };
  for (const auto& outline : specimen.outlines()) {
    for (const PixelPoint p : outline) {
      add(p);
      add(pieces(p));
    }
  }
  // A patchy stain may leave out whole lobes.
  if (specimen.closeup().patchiness > 0.5 && !specimen.is_part()) {
    const cv::Size few(kFrameSide, kFrameSide);
    const Affine2 to_image = Affine2::scaling(1.0 * specimen.full_size().width / few.width,
                                              1.0 * specimen.full_size().height / few.height);
    for (const auto& outline : outlines_of(views.tissue(plane * to_image, fit.extent, few) > 0.5)) {
      for (const PixelPoint p : outline) add(to_image(p));
    }
  }
  const cv::Rect box = cv::boundingRect(points);
  const double pixel_um =
      std::max(kPixelUnits * views.unit_um(),
               std::max(box.width, box.height) / (kLongestSide - 2.0 * kMargin));
  const auto side = [&](int um) {
    return cvCeil((um / pixel_um + 2 * kMargin) / kSideStep) * kSideStep;
  };
  const cv::Size size(side(box.width), side(box.height));
  const Affine2 to_box{pixel_um, 0,        box.x + (box.width - pixel_um * size.width) / 2,
                       0,        pixel_um, box.y + (box.height - pixel_um * size.height) / 2};
  return {to_microns.inverse() * to_box, size};
}

Mask within_image(cv::Size2d image, const Affine2& to_canvas, cv::Size size) {
  return enclosed({{{0, 0}, {image.width, 0}, {image.width, image.height}, {0, image.height}}},
                  to_canvas, size);
}

}  // namespace

Mount::Mount(const AtlasViews& views, const Specimen& specimen, const Mapping& pieces,
             const Fit& fit) {
  cv::Size size;
  std::tie(to_image_, size) = canvas_around(specimen, pieces, fit, views);
  const Affine2 to_canvas = to_image_.inverse();
  const Closeup& closeup = specimen.closeup();
  const Affine2 to_closeup = closeup.to_picture * to_image_;
  picture_ = warped_smoothly(closeup.picture(), to_closeup, size);
  detail_ = 1 / std::sqrt(std::abs(to_closeup.determinant()));
  scanned_ = within_image(specimen.full_size(), to_canvas, size);
  damaged_ = enclosed(specimen.damage(), to_canvas, size);
  const Mask covered = enclosed(closeup.covered, to_canvas, size);
  patchiness_ = closeup.patchiness;
  tissue_ = covered & ~damaged_;
  cv::distanceTransform(~covered, distance_, nearest_, cv::DIST_L2, cv::DIST_MASK_5,
                        cv::DIST_LABEL_PIXEL);
  cv::findNonZero(covered, shore_);
  piece_ = cv::Mat1b::zeros(size);
  for (const Piece& piece : pieces.pieces) {
    if (!motions_.empty())
      piece_.setTo(static_cast<int>(motions_.size()), enclosed(piece.mask, to_canvas, size));
    motions_.push_back(to_canvas * piece.affine * to_image_);
  }
  if (motions_.size() == 1 || shore_.empty()) return;
  // Slivers between two masks are not the first piece's.
  cv::Mat1b neighbour;
  cv::dilate(piece_, neighbour, Mask(2 * kSliver + 1, 2 * kSliver + 1, 255));
  neighbour.copyTo(piece_, (piece_ == 0) & ~opened(piece_ == 0, kSliver));
  // The masks are rough, and the middle of a gap is the true border.
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) piece_(y, x) = piece_(shore_[nearest_(y, x) - 1]);
  }
}

cv::Point Mount::pixel_at(PixelPoint p) const {
  return {static_cast<int>(std::clamp(p.x, 0.0, piece_.cols - 1.0)),
          static_cast<int>(std::clamp(p.y, 0.0, piece_.rows - 1.0))};
}

PixelPoint Mount::moved(PixelPoint p, const Bend& bend) const {
  return motions_[piece_(pixel_at(p))](bend(p));
}

PixelPoint Mount::within_piece(PixelPoint p, PixelPoint move) const {
  return motions_[piece_(pixel_at(p))].inverse().linear(move);
}

cv::Mat2f Mount::positions(const Bend& bend, int shrink) const {
  cv::Mat2f result(size() / shrink);
  const Affine2 to_index =
      Affine2::translation({-0.5, -0.5}) * Affine2::scaling(1.0 / shrink, 1.0 / shrink);
  std::vector<Affine2> motions;
  for (const Affine2& motion : motions_) motions.push_back(to_index * motion);
  // Along a row the bend is straight from one column of its lattice to the next.
  const int run = bend.shifts.empty() ? result.cols : cvRound(bend.lattice.spacing.x) / shrink;
  std::vector<double> shares(run);
  for (int i = 0; i < run; ++i) shares[i] = (i + 0.5) / run;
  for (int y = 0; y < result.rows; ++y) {
    const double row = shrink * (y + 0.5);
    const std::uint8_t* pieces = piece_[static_cast<int>(row)] + shrink / 2;
    const auto corners =
        bend.shifts.empty() ? std::array<Lattice::Corner, 4>() : bend.lattice.around({0, row});
    const auto bent = [&](int column) {
      const PixelPoint p{1.0 * shrink * run * column, row};
      if (bend.shifts.empty()) return p;
      return p + (corners[0].share * bend.shifts[corners[0].node + column] +
                  corners[2].share * bend.shifts[corners[2].node + column]);
    };
    cv::Vec2f* out = result[y];
    PixelPoint left = bent(0);
    for (int column = 1; (column - 1) * run < result.cols; ++column) {
      const PixelPoint right = bent(column);
      for (const double share : shares) {
        const PixelPoint q = motions[*pieces](left + share * (right - left));
        *out++ = {static_cast<float>(q.x), static_cast<float>(q.y)};
        pieces += shrink;
      }
      left = right;
    }
  }
  return result;
}

std::vector<Stitch> Mount::stitches(const Lattice& lattice, const Image& inland) const {
  if (motions_.size() == 1) return {};
  struct End {
    int node;
    int piece;
    PixelPoint place;
  };
  const double cell = lattice.spacing.x;
  std::vector<End> ends;
  const std::vector<PixelPoint> nodes = lattice.nodes();
  for (int node = 0; node < lattice.size(); ++node) {
    const PixelPoint p = nodes[node];
    const double afloat = distance_(pixel_at(p));
    if (afloat == 0 || afloat > cell) continue;
    const int piece = piece_(pixel_at(p));
    const cv::Point shore = shore_[nearest_(pixel_at(p)) - 1];
    const PixelPoint place = motions_[piece]({shore.x + 0.5, shore.y + 0.5});
    const cv::Point there = pixel_at(place);
    if (inland(there.y * inland.rows / piece_.rows, there.x * inland.cols / piece_.cols) >
        kLeastInland)
      ends.push_back({node, piece, place});
  }
  std::vector<Stitch> stitches;
  for (const End& end : ends) {
    const auto apart = [&](const End& other) {
      return other.piece == end.piece ? HUGE_VAL : length(other.place - end.place);
    };
    const End& other = *std::ranges::min_element(ends, {}, apart);
    if (apart(other) > cell / 2 + kWidestSeam) continue;
    stitches.push_back({end.node, other.node, motions_[other.piece].inverse() * motions_[end.piece],
                        kStitchFirmness});
  }
  return stitches;
}

Bonds Mount::bonds(const Lattice& lattice, const Image& inland) const {
  if (shore_.empty()) return {};
  const auto bond = [&](PixelPoint a, PixelPoint b) {
    const cv::Point from = shore_[nearest_(pixel_at(a)) - 1];
    const cv::Point to = shore_[nearest_(pixel_at(b)) - 1];
    if (piece_(from) != piece_(to)) return 0.0;
    double gap = 0;
    cv::LineIterator line(distance_, from, to);
    for (int i = 0; i < line.count; ++i, ++line)
      gap = std::max<double>(gap, *reinterpret_cast<const float*>(*line));
    const double afloat =
        std::min(distance_(pixel_at(a)), distance_(pixel_at(b))) / lattice.spacing.x;
    const double whole = gap == 0 ? 1 : std::exp(-std::pow(gap / kCuttingGap, 2));
    return std::max({kWeakestBond, patchiness_, whole * (afloat > 1 ? kAfloatBond : 1)});
  };
  Bonds bonds{Image(lattice.rows, lattice.columns), Image(lattice.rows, lattice.columns),
              stitches(lattice, inland)};
  for (int node = 0; const PixelPoint p : lattice.nodes()) {
    bonds.right(node) = static_cast<float>(bond(p, p + PixelPoint{lattice.spacing.x, 0}));
    bonds.down(node++) = static_cast<float>(bond(p, p + PixelPoint{0, lattice.spacing.y}));
  }
  return bonds;
}

}  // namespace jetmatch
