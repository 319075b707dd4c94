#include "jetmatch/placement/specimen.h"

#include <opencv2/imgproc.hpp>

#include "jetmatch/image/cut_edges.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/image/stripes.h"
#include "jetmatch/image/tissue.h"
#include "jetmatch/placement/description.h"

#include "jetmatch/image/enclosure.h"

namespace jetmatch {
namespace {

// The copy that is kept has this standard deviation: a little finer than the frame.
constexpr double kKeptDeviationPx = 30;
// And the closeup this: 25 µm a pixel in the middle of a mouse's brain.
constexpr double kCloseDeviationPx = 85;
// The longest side of the picture in which the outline is found.
constexpr int kOutlineSide = 384;
constexpr float kLevelsPerUnit = 80;
// Outlines whose moments differ by less than this share of their size give the same frame.
constexpr double kSameOutline = 0.04;
// A section that fills less of its hull than this may have lost a piece.
constexpr double kNotched = 0.9;
// A part is framed as if it were this much smaller.
constexpr double kPartShrink = 0.9;
// One with some outline of its own is also framed this much more widely, which shows that outline.
constexpr double kRoomForOutline = 1.3;
// A crop is given about the contrast of the atlas's references.
constexpr double kCropContrast = 0.5;

Spread scaled(const Spread& s, const Affine2& by) {
  const Affine2 half = by * Affine2{s.xx, s.xy, 0, s.xy, s.yy, 0};
  return {by(s.centre), half.a11 * by.a11 + half.a12 * by.a12,
          half.a11 * by.a21 + half.a12 * by.a22, half.a21 * by.a21 + half.a22 * by.a22};
}

bool differ(const Spread& a, const Spread& b) {
  return length(a.centre - b.centre) + std::abs(a.size() - b.size()) > kSameOutline * a.size();
}

// Whether the tissue ends within the picture, with nothing much around it.
bool lies_on_empty_slide(const Image& picture, const Tissue& tissue) {
  const Mask around = ~grown(tissue.widest, 2);
  if (cv::countNonZero(around) < 0.25 * picture.total()) return false;
  const float level = quantile(picture, 0.5, around);
  const Image departure = cv::abs(picture - level);
  return quantile(departure, 0.85, around) < 0.25 * quantile(departure, 0.5, tissue.mask);
}

}  // namespace

Affine2 Specimen::to_full(cv::Size picture) const {
  return Affine2::scaling(1.0 * full_size_.width / picture.width,
                          1.0 * full_size_.height / picture.height);
}

void Specimen::keep(Image density, const Mask& mask, const Mask& widest, const Affine2& to_full) {
  if (!damage_.empty()) {
    const Mask spoilt = enclosed(damage_, to_full.inverse(), density.size());
    density.setTo(0, spoilt & ~mask);
    paint_over(density, spoilt & mask, mask, 1);
  }
  remove_stripes(density, eroded(mask, 2));
  const Spread likely = spread_of(mask);
  const Spread wide = spread_of(widest);
  spreads_ = {scaled(likely, to_full)};
  if (differ(likely, wide)) spreads_.push_back(scaled(wide, to_full));
  pixels_ = cv::countNonZero(mask);
  // A deep notch may be a missing piece, and the section then belongs in the frame of its hull.
  if (const Mask hull = hull_of(mask); pixels_ < kNotched * cv::countNonZero(hull)) {
    const Spread mended = spread_of(hull);
    if (differ(mended, likely) && differ(mended, wide)) spreads_.push_back(scaled(mended, to_full));
  }
  outlines_ = transformed(outlines_of(mask), to_full);

  const int margin = cvCeil(0.1 * wide.size());
  const cv::Rect box =
      (cv::boundingRect(widest) - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin)) &
      cv::Rect({}, density.size());
  if (is_part_) {
    // A part keeps its own proportions, and fills more of the frame than an outline could.
    const double variance = std::pow(kPartShrink * spreads_.front().size(), 2);
    spreads_ = {{spreads_.front().centre, variance, 0, variance}};
    const double room = kRoomForOutline * kRoomForOutline;
    if (surround_ == 0)
      spreads_.push_back({spreads_.front().centre, room * variance, 0, room * variance});
  }
  const double shrink = std::min(1.0, kKeptDeviationPx / likely.size());
  const cv::Size size(std::max(1, cvRound(box.width * shrink)),
                      std::max(1, cvRound(box.height * shrink)));
  const Image kept = resized(density(box), size);
  (surround_ > 0 ? kept : compressed(kept)).convertTo(levels_, CV_8U, kLevelsPerUnit);
  to_levels_ = Affine2::scaling(1.0 * size.width / box.width, 1.0 * size.height / box.height) *
               Affine2::translation({-1.0 * box.x, -1.0 * box.y}) * to_full.inverse();
}

void Specimen::keep_closeup(const CloseView& view, cv::Size whole, const Shelf& shelf) {
  const Affine2 to_full =
      this->to_full(whole) * Affine2::translation({1.0 * view.box.x, 1.0 * view.box.y});
  const double shrink = kCloseDeviationPx * to_full.a11 / spreads_.front().size();
  Image density =
      shrunk_to(view.density, cvCeil(shrink * std::max(view.box.width, view.box.height)));
  density = cv::max(density, 0);
  Mask covered;
  cv::resize(view.covered, covered, density.size(), 0, 0, cv::INTER_NEAREST);
  remove_stripes(density, eroded(covered, 4));
  cv::Mat1b levels;
  (surround_ > 0 ? density : compressed(density)).convertTo(levels, CV_8U, kLevelsPerUnit);
  closeup_.picture = [stored = shelf ? shelf(levels) : [levels] { return levels; }] {
    Image values;
    stored().convertTo(values, CV_32F, 1 / kLevelsPerUnit);
    return values;
  };
  closeup_.to_picture =
      Affine2::scaling(1.0 * levels.cols / view.box.width, 1.0 * levels.rows / view.box.height) *
      to_full.inverse();
  closeup_.covered = transformed(outlines_of(view.covered), to_full);
  closeup_.patchiness = view.patchiness;
  closeup_.faintest = compressed(Image(1, 1, view.faintest))(0);
}

void Specimen::keep_closeup(const Image& picture, const Tissue& tissue, const Keeping& keeping) {
  CloseView view = look_closely(picture, tissue);
  if (!keeping.restored.empty()) {
    view.covered |=
        enclosed(keeping.restored, to_full(picture.size()).inverse(), picture.size())(view.box);
  }
  keep_closeup(view, picture.size(), keeping.shelf);
  closeup_.sparse = tissue.sparse;
}

Tissue Specimen::tissue_in(const Image& small, const Contours& restored) const {
  Tissue tissue = find_tissue(small);
  if (!tissue.found() || restored.empty()) return tissue;
  const Mask painted = enclosed(restored, to_full(small.size()).inverse(), small.size());
  tissue.mask |= painted;
  tissue.widest |= painted;
  return tissue;
}

std::optional<Specimen> Specimen::of_section(const Image& picture, cv::Size full_size,
                                             const Keeping& keeping) {
  Specimen specimen(false, full_size, keeping.damage);
  const Tissue tissue = specimen.tissue_in(shrunk_to(picture, kOutlineSide), keeping.restored);
  if (!tissue.found()) return std::nullopt;
  specimen.keep(tissue.density, tissue.mask, tissue.widest, specimen.to_full(tissue.mask.size()));
  specimen.keep_closeup(picture, tissue, keeping);
  return specimen;
}

std::optional<Specimen> Specimen::of_part(const Image& picture, cv::Size full_size,
                                          const Keeping& keeping) {
  Specimen specimen(true, full_size, keeping.damage);
  const Image small = shrunk_to(picture, kOutlineSide);
  const Tissue tissue = specimen.tissue_in(small, keeping.restored);
  if (tissue.found() && lies_on_empty_slide(small, tissue)) {
    const Uncut whole = uncut(tissue);
    const Affine2 to_full = specimen.to_full(small.size()) *
                            Affine2::translation({-1.0 * whole.margin, -1.0 * whole.margin});
    specimen.keep(whole.density, whole.fragment, Mask(whole.density.size(), 255), to_full);
    specimen.seen_ = transformed(outlines_of(whole.seen), to_full);
    specimen.keep_closeup(picture, tissue, keeping);
    return specimen;
  }
  // With no background, dark and bright cannot be told apart, and magnitudes do not need to.
  const float middle = quantile(small, 0.5);
  const float contrast = quantile(cv::abs(small - middle), 0.9);
  if (!(contrast > 0) || std::min(small.cols, small.rows) < 8) return std::nullopt;
  const auto density_of = [&](const Image& image) -> Image {
    return cv::min(cv::max(1 + (image - middle) * (kCropContrast / contrast), 0), 2);
  };
  specimen.surround_ = 1;
  const Mask all(small.size(), 255);
  specimen.keep(density_of(small), all, all, specimen.to_full(all.size()));
  specimen.keep_closeup({{{}, picture.size()}, density_of(picture), Mask(picture.size(), 255)},
                        picture.size(), keeping.shelf);
  return specimen;
}

Specimen Specimen::of_tissue(const Tissue& tissue) {
  Specimen specimen(false, tissue.mask.size(), {});
  specimen.keep(tissue.density.clone(), tissue.mask, tissue.widest, {});
  return specimen;
}

Specimen Specimen::rearranged(const Image& density, const Mask& mask, const Affine2& frame) const {
  Specimen specimen(is_part_, full_size_, {});
  specimen.keep(density, mask, mask, frame);
  specimen.pixels_ = pixels_;
  return specimen;
}

double Specimen::inner_contrast() const {
  constexpr double kSurroundPx = 2;
  const Affine2 frame = frame_on(spreads_.front());
  const cv::Size size(kFrameSide, kFrameSide);
  const Image density = blurred(view(frame, size), 0.7);
  const Mask inside = eroded(presence(frame, size) > 0, 3 * kSurroundPx);
  return quantile(cv::abs(density - blurred(density, kSurroundPx)), 0.5, inside);
}

Image Specimen::view(const Affine2& frame, cv::Size size) const {
  Image values;
  levels_.convertTo(values, CV_32F, 1 / kLevelsPerUnit);
  return warped_smoothly(values, to_levels_ * frame, size, surround_);
}

Image Specimen::seen(const Affine2& frame, cv::Size size) const {
  return seen_.empty() ? presence(frame, size) : share_of(enclosed(seen_, frame.inverse(), size));
}

Image Specimen::presence(const Affine2& frame, cv::Size size) const {
  const Affine2 to_frame = frame.inverse();
  std::vector<std::vector<cv::Point>> polygons;
  for (const auto& outline : outlines_) {
    auto& polygon = polygons.emplace_back();
    for (const PixelPoint& point : outline) {
      const PixelPoint p = to_frame(point);
      polygon.emplace_back(cvFloor(p.x), cvFloor(p.y));
    }
  }
  Image result(size, 0.0F);
  cv::fillPoly(result, polygons, 1);
  if (!damage_.empty()) result.setTo(0, enclosed(damage_, to_frame, size));
  return result;
}

}  // namespace jetmatch
