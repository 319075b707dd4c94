#include "jetmatch/image/slide.h"

#include <algorithm>
#include <opencv2/imgproc.hpp>
#include <stdexcept>

#include "jetmatch/image/enclosure.h"
#include "jetmatch/image/mask.h"
#include "jetmatch/image/slide/grouping.h"

namespace jetmatch {
namespace {

using slide::Cluster;

// Sections are looked for in a copy with about this many pixels: 0.12 mm each on a whole slide.
constexpr double kWorkingPixels = 130'000;
// A first look takes this many.
constexpr double kGlancePixels = 12'000;
// Glass left around a section, in its widths. Its background is judged there.
constexpr double kMargin = 0.2;
// A lone section gets a box if it spans less than this share of the picture. Else enough of the
// picture's pixels fall on it.
constexpr double kSmallInFrame = 0.25;
// It also gets one if labels and the like have this share of its area, and could pass for the
// stain.
constexpr double kLargeLabel = 0.1;
// A section of which a loop leaves out less than this share was meant to be within it.
constexpr double kLeastLeftOver = 0.05;
constexpr int kFewestPixels = 25;

Image with_pixels(const Image& picture, double count) {
  const double scale = std::sqrt(count / static_cast<double>(picture.total()));
  return shrunk_to(picture, cvCeil(scale * std::max(picture.cols, picture.rows)));
}

bool has_frame_to_itself(const Cluster& section, const slide::Pieces& pieces) {
  const cv::Size frame = pieces.stain.size();
  const int span = std::max(section.box.width, section.box.height);
  return span > kSmallInFrame * std::max(frame.width, frame.height) &&
         cv::countNonZero(pieces.manufactured) < kLargeLabel * section.area;
}

// Most pictures are of one piece and crumbs, which a glance shows at a tenth of the cost.
bool is_plainly_one(const Image& glance) {
  if (std::min(glance.cols, glance.rows) < 16) return false;
  const slide::Pieces found = slide::find_pieces(glance);
  const std::vector<Cluster> pieces = slide::clusters_of(found);
  return !pieces.empty() && has_frame_to_itself(pieces[0], found) && pieces[0].solidity() > 0.85 &&
         (pieces.size() == 1 || pieces[1].area < 0.1 * pieces[0].area);
}

// A section, with x along the rows and y across them, whichever way they run.
struct Item {
  cv::Rect2d box;
  int index = 0;

  [[nodiscard]] cv::Point2d middle() const { return (box.tl() + box.br()) / 2; }
};
using Row = std::vector<Item>;

// The step between two rows where they are nearest, so that a row may slope. Infinite if they
// cannot be one row: it is too large, or one has a section above a section of the other.
double step_between(const Row& first, const Row& second) {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  std::pair nearest{kNever, kNever};
  for (const Item& a : first) {
    for (const Item& b : second) {
      const cv::Point2d apart(std::abs(a.middle().x - b.middle().x),
                              std::abs(a.middle().y - b.middle().y));
      if (apart.x < 0.3 * (a.box.width + b.box.width)) return kNever;
      const bool level = apart.y < std::max({a.box.height, b.box.height, 0.3 * apart.x});
      nearest = std::min(nearest, {apart.x, level ? apart.y : kNever});
    }
  }
  return nearest.second;
}

std::vector<Row> rows_of(const std::vector<Item>& items) {
  std::vector<Row> rows;
  for (const Item& item : items) rows.push_back({item});
  while (true) {
    std::tuple<double, std::size_t, std::size_t> best{std::numeric_limits<double>::max(), 0, 0};
    for (std::size_t j = 1; j < rows.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i)
        best = std::min(best, {step_between(rows[i], rows[j]), i, j});
    }
    const auto [step, i, j] = best;
    if (j == 0) return rows;
    rows[i].insert(rows[i].end(), rows[j].begin(), rows[j].end());
    rows.erase(rows.begin() + static_cast<std::ptrdiff_t>(j));
  }
}

// Indices in reading order.
std::vector<int> in_order(std::span<const cv::Rect> boxes, SlideOrder order) {
  std::vector<Item> items;
  for (cv::Rect2d box : boxes) {
    if (order == SlideOrder::kColumns) box = {box.y, box.x, box.height, box.width};
    items.push_back({box, static_cast<int>(items.size())});
  }
  std::vector<Row> rows = rows_of(items);
  for (Row& row : rows)
    std::ranges::sort(row, {}, [](const Item& item) { return item.middle().x; });
  std::ranges::stable_sort(rows, {}, [](const Row& row) {
    double sum = 0;
    for (const Item& item : row) sum += item.middle().y;
    return sum / static_cast<double>(row.size());
  });
  std::vector<int> indices;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (order == SlideOrder::kSnake && i % 2 == 1) std::ranges::reverse(rows[i]);
    for (const Item& item : rows[i]) indices.push_back(item.index);
  }
  return indices;
}

// `owners` is -1 on glass, which takes the value of the nearest pixel that is not.
cv::Mat1i spread(const cv::Mat1i& owners) {
  Image distance;
  cv::Mat1i nearest;
  cv::distanceTransform(owners < 0, distance, nearest, cv::DIST_L2, 3, cv::DIST_LABEL_PIXEL);
  std::vector<int> owner_of(owners.total() + 1);
  for (int i = 0; i < static_cast<int>(owners.total()); ++i) {
    if (owners(i) >= 0) owner_of[nearest(i)] = owners(i);
  }
  for (int& value : nearest) value = owner_of[value];
  return nearest;
}

// `width` is the side of a square with the section's area.
cv::Rect2d with_margin(const cv::Rect& box, double width, bool alone, cv::Size size) {
  // Alone, it has room for any pieces too faint to have been seen here.
  const int margin = 2 + cvCeil((alone ? 3 : 1) * kMargin * width);
  const cv::Rect all({}, size);
  return in_shares((box - cv::Point(margin, margin) + cv::Size(2 * margin, 2 * margin)) & all, all);
}

Mask area_within(const Contours& shares, cv::Size size) {
  return enclosed(shares, Affine2::scaling(size.width, size.height), size);
}

Mask area_of(const Plot& plot, const slide::Pieces& pieces) {
  const cv::Size size = pieces.stain.size();
  if (!plot.claim.empty()) return area_within(plot.claim, size);
  const cv::Rect own = in_pixels(plot.box, size);
  cv::Mat1i owner(size, -1);
  owner.setTo(0, pieces.manufactured | pieces.frame);
  for (const Cluster& piece : slide::clusters_of(pieces)) {
    owner(piece.box).setTo((piece.box & own) == piece.box ? 1 : 0,
                           pieces.labels(piece.box) == piece.labels[0]);
  }
  return cv::countNonZero(owner == 1) > 0 ? Mask(spread(owner) == 1) : Mask(size, 255);
}

Plot plot_of(const Mask& area, const Mask& tissue) {
  return {with_margin(cv::boundingRect(tissue), std::sqrt(cv::countNonZero(tissue)), false,
                      area.size()),
          transformed(outlines_of(area), Affine2::scaling(1.0 / area.cols, 1.0 / area.rows))};
}

}  // namespace

cv::Rect in_pixels(const cv::Rect2d& share, cv::Size size) {
  const auto at = [&](cv::Point2d p) {
    return cv::Point(cvRound(p.x * size.width), cvRound(p.y * size.height));
  };
  return cv::Rect(at(share.tl()), at(share.br())) & cv::Rect({}, size);
}

cv::Rect2d in_shares(const cv::Rect& box, const cv::Rect& of) {
  return {1.0 * (box.x - of.x) / of.width, 1.0 * (box.y - of.y) / of.height,
          1.0 * box.width / of.width, 1.0 * box.height / of.height};
}

Slide find_sections(const Image& picture, SlideOrder order, const Judge& judge) {
  const Image small = with_pixels(picture, kWorkingPixels);
  if (std::min(small.cols, small.rows) < 16 || is_plainly_one(with_pixels(small, kGlancePixels)))
    return {};
  const slide::Pieces pieces = slide::find_pieces(small);
  const std::vector<Cluster> sections =
      slide::sections_among(pieces, judge ? judge : judge_by_shape);
  if (sections.empty()) return {};
  if (sections.size() == 1 && has_frame_to_itself(sections[0], pieces)) return {};

  Slide slide{.owner = cv::Mat1i(small.size(), -1)};
  slide.owner.setTo(0, pieces.manufactured | pieces.frame);
  std::vector<cv::Rect> boxes;
  for (const Cluster& section : sections) boxes.push_back(section.box);
  for (const int index : in_order(boxes, order)) {
    const Cluster& section = sections[index];
    slide.boxes.push_back(
        with_margin(section.box, section.width(), sections.size() == 1, small.size()));
    for (const int label : section.labels) {
      slide.owner(section.box)
          .setTo(static_cast<int>(slide.boxes.size()), pieces.labels(section.box) == label);
    }
  }
  slide.owner = spread(slide.owner);
  return slide;
}

Slide section_in(const Image& picture, const Plot& plot) {
  Slide slide{{plot.box}};
  area_of(plot, slide::find_pieces(with_pixels(picture, kWorkingPixels)))
      .convertTo(slide.owner, CV_32S, 1.0 / 255);
  return slide;
}

std::vector<Plot> redivided(const Image& picture, std::span<const Plot> plots, const Contours& loop,
                            std::optional<std::size_t> source, SlideOrder order) {
  const slide::Pieces pieces = slide::find_pieces(with_pixels(picture, kWorkingPixels));
  const cv::Size size = pieces.stain.size();
  const Mask stained = pieces.labels > 0;
  Mask taken = area_within(loop, size);
  if (source) taken &= area_of(plots[*source], pieces);
  std::vector<Plot> result;
  for (std::size_t i = 0; i < plots.size(); ++i) {
    const Mask area = area_of(plots[i], pieces);
    const Mask tissue = area & stained;
    const Mask kept = tissue & ~taken;
    const double share = cv::countNonZero(kept) / std::max(1.0, 1.0 * cv::countNonZero(tissue));
    const bool gives = source.value_or(i) == i && cv::countNonZero(tissue & taken) > 0;
    if (source == i && (!gives || share < kLeastLeftOver))
      throw std::invalid_argument("the line has tissue of this section on one side only");
    if (!gives) {
      result.push_back(plots[i]);
    } else if (share >= kLeastLeftOver) {
      result.push_back(plot_of(area & ~taken, kept));
    } else {
      taken |= area;
    }
  }
  // A person may see a section that is too faint for us.
  const Mask tissue = cv::countNonZero(taken & stained) > 0 ? Mask(taken & stained) : taken;
  if (cv::countNonZero(tissue) < kFewestPixels)
    throw std::invalid_argument("the loop holds too little for a section");
  result.push_back(plot_of(taken, tissue));
  std::vector<cv::Rect> boxes;
  for (const Plot& plot : result) boxes.push_back(in_pixels(plot.box, size));
  std::vector<Plot> ordered;
  for (const int index : in_order(boxes, order)) ordered.push_back(result[index]);
  return ordered;
}

void isolate(Image& view, const cv::Rect2d& area, const Slide& slide, int index) {
  Image own;
  Mask(slide.owner == index + 1).convertTo(own, CV_32F, 1.0 / 255);
  const Affine2 to_slide = Affine2::scaling(own.cols, own.rows) *
                           Affine2::translation({area.x, area.y}) *
                           Affine2::scaling(area.width / view.cols, area.height / view.rows);
  const Mask others = warped(own, to_slide, view.size(), 1) < 0.5;
  // Midway between two things there is glass, and its shade there is the one to continue.
  Mask seam;
  cv::dilate(others, seam, Mask(5, 5, 255));
  view.setTo(quantile(view, 0.5, seam & ~others), others);
}

}  // namespace jetmatch
