#include "jetmatch/io/svg_visibility.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <opencv2/core.hpp>
#include <stdexcept>

#include "jetmatch/io/svg_painter.h"

namespace jetmatch {
namespace {

constexpr int kSidePx = SvgPainter::kSidePx;
// Each shape is painted alone, and each pixel of its outline looked at. These are well above what
// may be visible, to leave room for hidden layers.
constexpr std::size_t kMostShapes = 20'000;
constexpr double kLongestOutlinesPx = 1000 * kSidePx;
// Of 255. A hairline is faint, so this is little more than rounding.
constexpr int kLeastContrast = 3;
// Colours this close, of 255, are one ink.
constexpr int kSameInk = 48;
// A line may pass under another of its own colour for this long, and still be whole.
constexpr int kWidestLinePx = kSidePx / 20;
// What is left of a cut line must be this long.
constexpr int kShortestPiecePx = 6;

struct Viewing {
  cv::Vec4b paper;
  const char* stroke;
};
// Tried until something shows: as it is; bare geometry that names no stroke; white lines.
const std::array<Viewing, 3> kViewings = {
    {{{255, 255, 255, 255}, "none"}, {{255, 255, 255, 255}, "black"}, {{0, 0, 0, 255}, "none"}}};

enum class Sight { kHidden, kMerged, kSeen };

int difference(const cv::Vec4b& a, const cv::Vec4b& b) {
  return std::max({std::abs(a[0] - b[0]), std::abs(a[1] - b[1]), std::abs(a[2] - b[2])});
}

cv::Vec4b opaque(const cv::Vec4b& premultiplied) {
  return premultiplied * (255.0 / std::max<int>(premultiplied[3], 1));
}

// Shows a document's shapes one at a time, from the top down.
class Viewer {
 public:
  Viewer(const pugi::xml_document& document, const std::vector<SvgShape>& shapes, cv::Rect2d window,
         const Viewing& viewing)
      : painter_(document, window, viewing.stroke),
        to_pixels_(Affine2::scaling(kSidePx / window.width, kSidePx / window.width) *
                   Affine2::translation({-window.x, -window.y})),
        picture_(kSidePx, kSidePx, viewing.paper),
        uncovered_(kSidePx, kSidePx, 255) {
    painter_.paint(picture_, {});
    cv::Mat4b paper(1, 1, viewing.paper);
    for (const SvgShape& shape : shapes) {
      if (!shape.backdrop) continue;
      const cv::Rect area = area_of(shape);
      painter_.paint(paper, (area.tl() + area.br()) / 2, shape.node);
    }
    paper_ = paper(0, 0);
  }

  // What the shapes shown before leave of this one.
  Drawing show(const SvgShape& shape) {
    area_ = area_of(shape);
    if (area_.empty()) return {};
    layer_ = cv::Mat4b::zeros(area_.size());
    painter_.paint(layer_, area_.tl(), shape.node);
    Drawing seen;
    if (!shape.backdrop) {
      for (const Stroke& stroke : shape.outline) add_seen(stroke, seen);
    }
    cover();
    return seen;
  }

 private:
  struct Probe {
    PixelPoint at;
    // A point of the stroke itself, not one between two.
    bool original;
    Sight sight = Sight::kHidden;
    // The shape paints more than the paper's colour here.
    bool inked = false;
  };

  [[nodiscard]] cv::Rect area_of(const SvgShape& shape) const {
    const cv::Rect2d all(0, 0, kSidePx, kSidePx);
    const cv::Rect2d box = bounds(shape.outline);
    const PixelPoint margin{kWidestLinePx, kWidestLinePx};
    const PixelPoint low = to_pixels_({box.x, box.y}) - margin;
    const PixelPoint high = to_pixels_({box.br().x, box.br().y}) + margin;
    return cv::Rect(all & cv::Rect2d(low.x, low.y, high.x - low.x, high.y - low.y)) & cv::Rect(all);
  }

  // Lets the layer hide what lies below it.
  void cover() {
    for (int y = 0; y < layer_.rows; ++y) {
      const cv::Vec4b* own = layer_[y];
      uchar* uncovered = uncovered_[area_.y + y] + area_.x;
      for (int x = 0; x < layer_.cols; ++x) {
        if (own[x][3] == 0) continue;
        uncovered[x] = static_cast<uchar>(uncovered[x] * (255 - own[x][3]) / 255);
      }
    }
  }

  // Judges by the 3 x 3 pixels round the point.
  void look(Probe& probe) const {
    const PixelPoint p = to_pixels_(probe.at);
    if (!cv::Rect2d(area_.x + 1, area_.y + 1, area_.width - 2, area_.height - 2)
             .contains({p.x, p.y}))
      return;
    const cv::Point centre(cvFloor(p.x), cvFloor(p.y));
    bool exposed = false;
    bool solid = true;
    bool edge = false;
    bool same_ink = false;
    for (int i = 0; i < 9; ++i) {
      const cv::Point at = centre + cv::Point(i % 3 - 1, i / 3 - 1);
      const cv::Vec4b own = layer_(at - area_.tl());
      edge = edge || difference(picture_(at), picture_(centre)) >= kLeastContrast;
      solid = solid && own[3] > 0;
      if (own[3] == 0) continue;
      exposed = exposed || own[3] * uncovered_(at) >= kLeastContrast * 255;
      if (difference(opaque(own), paper_) < kLeastContrast) continue;
      probe.inked = true;
      same_ink = same_ink || difference(opaque(own), picture_(at)) < kSameInk;
    }
    // The middle of a thick line has no edge.
    const bool thick = solid && difference(picture_(centre), paper_) >= kLeastContrast;
    if (same_ink) probe.sight = Sight::kMerged;
    if (exposed && (edge || thick)) probe.sight = Sight::kSeen;
  }

  // About a pixel apart.
  [[nodiscard]] std::vector<Probe> probes_along(const Stroke& stroke) {
    std::vector<Probe> probes = {{stroke.points.front(), true}};
    for (std::size_t i = 1; i < stroke.points.size(); ++i) {
      const PixelPoint from = stroke.points[i - 1];
      const PixelPoint to = stroke.points[i];
      const double steps = std::min(length(to_pixels_(to) - to_pixels_(from)), 4.0 * kSidePx);
      looked_at_px_ += steps;
      if (looked_at_px_ > kLongestOutlinesPx)
        throw std::runtime_error("its lines, with the hidden ones, are too long. Simplify it");
      for (int step = 1; step < steps; ++step) {
        probes.push_back({from + step / steps * (to - from), false});
      }
      probes.push_back({to, true});
    }
    for (Probe& probe : probes) look(probe);
    return probes;
  }

  // A line goes on under ink of its own colour: all the way if it comes out again or ends there,
  // and otherwise to the middle, where the outline of the shape that hides it lies.
  void carry_on_under_ink(std::vector<Probe>& probes) const {
    const auto is_merged = [](const Probe& probe) { return probe.sight == Sight::kMerged; };
    for (auto first = probes.begin(); first != probes.end();) {
      first = std::find_if(first, probes.end(), is_merged);
      const auto end = std::find_if_not(first, probes.end(), is_merged);
      if (first == end) break;
      const bool seen_before = first != probes.begin() && (first - 1)->sight == Sight::kSeen;
      const bool seen_after = end != probes.end() && end->sight == Sight::kSeen;
      const bool whole =
          (seen_before || first == probes.begin()) && (seen_after || end == probes.end());
      const auto middle = first + (end - first) / 2;
      if (length(to_pixels_(first->at) - to_pixels_(middle->at)) <= kWidestLinePx / 2.0) {
        for (auto probe = first; probe != end; ++probe) {
          if (whole ? seen_before || seen_after : (probe < middle ? seen_before : seen_after))
            probe->sight = Sight::kSeen;
        }
      }
      first = end;
    }
  }

  void add_seen(const Stroke& stroke, Drawing& seen) {
    std::vector<Probe> probes = probes_along(stroke);
    carry_on_under_ink(probes);
    const auto is_seen = [](const Probe& probe) { return probe.sight == Sight::kSeen; };
    if (std::ranges::all_of(probes, is_seen)) return seen.push_back(stroke);
    for (auto first = probes.begin(); first != probes.end();) {
      first = std::find_if(first, probes.end(), is_seen);
      const auto end = std::find_if_not(first, probes.end(), is_seen);
      Stroke piece;
      for (auto probe = first; probe != end; ++probe) {
        if (probe->original || probe == first || probe + 1 == end)
          piece.points.push_back(probe->at);
      }
      // A patch of the paper's colour has an edge across each line that it hides.
      const bool inked = std::any_of(first, end, [](const Probe& probe) { return probe.inked; });
      const double piece_px = contour_length(piece) * length(to_pixels_({1, 0}) - to_pixels_({}));
      if (piece_px >= (inked ? kShortestPiecePx : kWidestLinePx)) seen.push_back(std::move(piece));
      first = end;
    }
  }

  SvgPainter painter_;
  Affine2 to_pixels_;
  cv::Mat4b picture_;
  cv::Vec4b paper_;
  // How much of each pixel, of 255, the shapes shown so far let through.
  cv::Mat1b uncovered_;
  // The shape being shown, alone, and where it lies in the picture.
  cv::Mat4b layer_;
  cv::Rect area_;
  double looked_at_px_ = 0;
};

// A square round the shapes, with a margin for the width of their lines; empty if there are none.
cv::Rect2d window_round(const std::vector<SvgShape>& shapes) {
  Drawing all;
  for (const SvgShape& shape : shapes) {
    if (!shape.backdrop) all.insert(all.end(), shape.outline.begin(), shape.outline.end());
  }
  if (all.empty()) return {};
  const cv::Rect2d box = bounds(all);
  const double side = std::max(box.width, box.height) * kSidePx / (kSidePx - kWidestLinePx);
  return {box.x + (box.width - side) / 2, box.y + (box.height - side) / 2, side, side};
}

std::vector<SvgShape> seen_in(cv::Rect2d window, const pugi::xml_document& document,
                              const std::vector<SvgShape>& shapes, const Viewing& viewing) {
  Viewer viewer(document, shapes, window, viewing);
  std::vector<SvgShape> seen;
  for (auto shape = shapes.rbegin(); shape != shapes.rend(); ++shape) {
    Drawing outline = viewer.show(*shape);
    if (!outline.empty()) seen.push_back({shape->node, std::move(outline)});
  }
  std::ranges::reverse(seen);
  return seen;
}

// Takes out the clones that show nothing on the page, and refuses the others.
void drop_clones(const pugi::xml_document& document, std::vector<SvgShape>& shapes) {
  const auto is_clone = [](const SvgShape& shape) { return shape.outline.empty(); };
  if (std::ranges::none_of(shapes, is_clone)) return;
  const cv::Rect2d window = svg_page(document.document_element()).value_or(window_round(shapes));
  if (!window.empty()) {
    const SvgPainter painter(document, window, "none");
    cv::Mat4b canvas = cv::Mat4b::zeros(kSidePx, kSidePx);
    for (const SvgShape& shape : shapes) {
      if (is_clone(shape)) painter.paint(canvas, {}, shape.node);
    }
    if (cv::sum(canvas)[3] == 0 && !std::ranges::all_of(shapes, is_clone)) {
      std::erase_if(shapes, is_clone);
      return;
    }
  }
  throw std::runtime_error("it has clones (<use>). Unlink them in your drawing program");
}

}  // namespace

std::vector<SvgShape> visible_svg_shapes(pugi::xml_document& document) {
  prepare_for_painting(document);
  std::vector<SvgShape> shapes = list_svg_shapes(document.document_element());
  if (shapes.size() > kMostShapes)
    throw std::runtime_error(fmt::format("it has over {} shapes. Simplify it", kMostShapes));
  drop_clones(document, shapes);
  const cv::Rect2d window = window_round(shapes);
  if (window.empty()) return {};
  for (const Viewing& viewing : kViewings) {
    std::vector<SvgShape> seen = seen_in(window, document, shapes, viewing);
    if (seen.empty()) continue;
    // Large hidden shapes have left the rest small, so look again from nearer.
    const cv::Rect2d nearer = window_round(seen);
    return nearer.width < window.width / 2 ? seen_in(nearer, document, shapes, viewing) : seen;
  }
  return {};
}

}  // namespace jetmatch
