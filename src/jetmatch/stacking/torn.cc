#include "jetmatch/stacking/torn.h"

#include <algorithm>
#include <opencv2/core.hpp>
#include <utility>
#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/stacking/view.h"

namespace jetmatch::serial {
namespace {

// Above the glow in a tear, and below pale fibre tracts.
constexpr double kFaintestTissue = 0.3 * kTissueShade;
// Tissue is outlined on at most this many pixels a side, which is finer than the Jigsaw needs.
constexpr int kOutlineSide = 256;
// Where pieces meet shows in the aligned images, so it is drawn this many times as finely as the
// Jigsaw's fine pixels.
constexpr int kSeamFiner = 4;

Contours outlines_of_tissue(const Slice& slice, const Shade& shade) {
  Image picture;
  shade.convertTo(picture, CV_32F);
  const Mask tissue = tissue_in(shrunk_to(picture, kOutlineSide));
  const cv::Rect2d& box = slice.box;
  return transformed(outlines_of(tissue),
                     {box.width / tissue.cols, 0, box.x, 0, box.height / tissue.rows, box.y});
}

Image drawn(const Slice& slice, const Shade& shade, const Affine2& to_slice, cv::Size size) {
  return render(slice, shade, {to_slice.inverse()}, {{}, size}, 1);
}

}  // namespace

Mask tissue_in(const Image& shade) { return shade > kFaintestTissue; }

TornSlice::TornSlice(Slice slice, Shade shade)
    : slice_(std::move(slice)), shade_(std::move(shade)) {
  if (slice_.kind != Slice::Kind::kOutlined) return;
  covered_ = outlines_of_tissue(slice_, shade_);
  jigsaw_ = Jigsaw(covered_, [&](const Affine2& to_slice, cv::Size size) {
    return drawn(slice_, shade_, to_slice, size);
  });
}

Slice TornSlice::moved(std::span<const Affine2> motions) const {
  Slice result = slice_;
  result.mending = jigsaw_.mapping_of(motions);
  std::vector<PixelPoint> points = slice_.hull;
  for (const auto& outline : covered_) points.insert(points.end(), outline.begin(), outline.end());
  for (PixelPoint& point : points) point = result.mending(point);
  result.hull = hull_around(points);
  return result;
}

Slice TornSlice::mended(std::span<const Affine2> motions) const {
  Slice result = moved(motions);
  std::vector<Piece>& pieces = result.mending.pieces;
  const Affine2 to_slice =
      jigsaw_.fine_to_image() * Affine2::scaling(1.0 / kSeamFiner, 1.0 / kSeamFiner);
  const cv::Size size = jigsaw_.fine_tissue().size() * kSeamFiner;
  const Mask tissue = tissue_in(drawn(slice_, shade_, to_slice, size));
  const std::vector<Mask> cells = cells_of(result.mending, to_slice.inverse(), size);
  const auto far = static_cast<float>(size.width + size.height);
  std::vector<Image> distances;
  for (const Mask& cell : cells) distances.push_back(distance_from(cell & tissue));
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    Mask own = cells[i].clone();
    for (std::size_t other = 0; other < pieces.size(); ++other) {
      if (other == i) continue;
      const Affine2 to_other =
          to_slice.inverse() * pieces[other].affine.inverse() * pieces[i].affine * to_slice;
      own &= distances[i] <= warped(distances[other], to_other, size, far);
    }
    pieces[i].mask = transformed(outlines_of(own), to_slice);
  }
  return result;
}

}  // namespace jetmatch::serial
