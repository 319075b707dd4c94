#include "jetmatch/placement/fit_warp.h"

#include <opencv2/imgproc.hpp>

#include "jetmatch/image/mask.h"
#include "jetmatch/placement/markers.h"
#include "jetmatch/placement/restain.h"

#include "jetmatch/image/resample.h"

#include "jetmatch/registration/coarse_to_fine.h"

namespace jetmatch {
namespace {

// The canvas's pixel, in the atlas's units: about the detail that a specimen keeps.
constexpr double kPixelUnits = 0.85;
// Empty pixels around the tissue, and what each side is a multiple of, for quick transforms.
constexpr int kMargin = 8;
constexpr int kSideStep = 32;
// The longest side, which bounds the work if a wrong fit makes the section huge.
constexpr int kLongestSide = 384;

constexpr Bank kBank{.scales = 3, .orientations = 6, .sigma = 2.8, .k_step = 0.7};
constexpr Matching kMatching{Polarity::kSame, Emphasis::kCorners};
// In pixels of the canvas, at every level.
constexpr int kNodeSpacing = 4;

struct Scale {
  int shrink;
  // Mounted sections bend over millimetres. A suppler warp would follow differences of anatomy.
  BendOptions bend;
};
// The first reaches about 7 units, and the second settles the detail.
constexpr std::array kScales = {Scale{2, {.smoothness = 5, .caution = 0.02, .tolerance = 0.6}},
                                Scale{1, {.smoothness = 3.3, .caution = 0.02, .tolerance = 0.6}}};
// Each level has a round for each of these gains. Unlike images show only part of their true shift,
// so early steps are lengthened; the last takes back any overshoot.
constexpr std::array kGains = {1.8, 1.8, 1.2};
// A bend of this size (root mean square, in pixels) is as likely to be noise, and is halved.
constexpr double kNoiseBend = 0.3;
// No part shrinks below this share of its area.
constexpr double kLeastArea = 0.4;
// A gap this many pixels inside the atlas's outline is lost tissue, not a bend...
constexpr int kLostDepth = 6;
// ...and nodes this near it see a torn edge.
constexpr int kTornReach = 6;
// Nodes this far outside the tissue still see its outline.
constexpr int kOutlineReach = 3;
// In pixels: about 250 markers for a whole section, which VisuAlign still opens quickly.
constexpr double kMarkerSpacing = 8;

// The two images.
constexpr int kSection = 0;
constexpr int kAtlas = 1;

// A grid of square pixels on the section's plane, around its tissue.
struct Canvas {
  Affine2 to_image;
  cv::Size size;
};

Canvas canvas_around(const Specimen& specimen, const Plane& plane, const AtlasViews& views) {
  const Plane upright = views.upright(views.cut_of(plane));
  const PixelPoint origin = upright.project(plane.origin);
  const PixelPoint right = upright.project(plane({1, 0})) - origin;
  const PixelPoint down = upright.project(plane({0, 1})) - origin;
  const Affine2 to_microns{right.x, down.x, 0, right.y, down.y, 0};
  std::vector<cv::Point2f> points;
  for (const auto& outline : specimen.outlines()) {
    for (const PixelPoint p : outline) {
      points.emplace_back(cv::Point2d(to_microns(p).x, to_microns(p).y));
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

// Where the section's edges, if any, are those of the brain. A half section's cut is a torn edge.
Mask comparable_area(const Mask& present, const Image& atlas_tissue, bool is_part) {
  const Mask lost = is_part ? ~present : ~present & eroded(atlas_tissue > 0.5, kLostDepth);
  return grown(present, kOutlineReach) & ~grown(lost, kTornReach);
}

void discount_noise(Bend& bend, const Image& presence) {
  double squares = 0;
  double area = 0;
  for (const PixelPoint node : bend.lattice.nodes()) {
    const double present = presence(cvRound(node.y), cvRound(node.x));
    squares += present * std::pow(length(bend.shift_at(node)), 2);
    area += present;
  }
  const double kept = squares > 0 ? squares / (squares + area * kNoiseBend * kNoiseBend) : 0;
  for (PixelPoint& shift : bend.shifts) shift = kept * shift;
}

}  // namespace

Mapping fit_warp(const AtlasViews& views, const Specimen& specimen, const Fit& fit, Run& run) {
  const Canvas canvas = canvas_around(specimen, fit.plane, views);
  const Image section = specimen.view(canvas.to_image, canvas.size);
  const Image presence = specimen.presence(canvas.to_image, canvas.size);
  const Restainer atlas(views, fit.plane * canvas.to_image, canvas.size);
  const Mask comparable = comparable_area(presence > 0, atlas.tissue(), specimen.is_part());

  // From the section to the atlas.
  Bend bend{Lattice::covering(canvas.size, kNodeSpacing, Viewer::kStride)};
  const auto laid = [&](const Image& image, const Bend& by) {
    return resampled(image, {}, mapping_of({.bend = by}), {}, canvas.size);
  };
  Viewer viewer(kBank);
  Image restained;
  Bend step;
  const auto level_at = [&](const Scale& scale) {
    const Bend back = bend.inverted();
    restained = atlas.like(laid(section, back), laid(presence, back) > 0.5, !specimen.is_part());
    Level level{.pairs = {{kSection, kAtlas, 1.0 * scale.shrink}},
                .most_rounds = kGains.size(),
                .fixed = kSection};
    level.view = [&](int image, double pixel) {
      const cv::Size size = canvas.size / scale.shrink;
      if (image == kAtlas) return viewer.view(resized(laid(restained, bend), size), {}, pixel, 0);
      JetView view = viewer.view(resized(section, size), {}, pixel, kNodeSpacing / scale.shrink);
      for (int node = 0; const PixelPoint p : view.graph.lattice.nodes()) {
        if (comparable(cvRound(pixel * p.y), cvRound(pixel * p.x)) == 0)
          view.graph.weights[node] = 0;
        ++node;
      }
      return view;
    };
    level.measure = [&](std::size_t, const JetView& a, const JetView& b) {
      step = bend_between(a, b, kMatching, scale.bend);
    };
    level.solve = [&](int round) {
      bend = bend.after([&](PixelPoint node) { return kGains[round] * step.shift_at(node); });
      bend.unfold(kLeastArea);
      return std::vector<std::size_t>{0};
    };
    return level;
  };
  std::vector<std::function<Level()>> levels;
  for (const Scale& scale : kScales)
    levels.emplace_back(std::bind_front(level_at, std::cref(scale)));
  register_images(levels, run);
  discount_noise(bend, presence);
  return mapping_of({.mesh = as_markers(bend, canvas.to_image, presence > 0, specimen.full_size(),
                                        kMarkerSpacing)});
}

}  // namespace jetmatch
