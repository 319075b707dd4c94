#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/placement/album.h"
#include "jetmatch/placement/compress.h"

namespace jetmatch {
namespace {

// Windows range from the whole brain to a third of it, below which a plane cannot be told.
constexpr double kLargestSideUnits = 125;
constexpr double kSizeStep = 1.09;
constexpr int kSizes = 14;
// Windows lie on every second node.
constexpr int kWindowStepPx = 2 * kNodeStride;
// A window is mostly on tissue.
constexpr double kLeastTissue = 0.4;
constexpr int kComponents = 192;

// Planes seen at one magnification, with a margin around the brain.
struct Magnification {
  double pixel_um;
  cv::Size size;
  GaborTransform transform;
};

Magnification magnification(const AtlasViews& views, int index) {
  const double pixel_um =
      kLargestSideUnits * views.unit_um() / kFrameSide / std::pow(kSizeStep, index);
  const MicronPoint brain = views.atlas().brain.high - views.atlas().brain.low;
  const auto pixels = [&](MicronPoint axis) {
    constexpr int kQuickSize = 32;
    return kQuickSize * cvCeil((std::abs(dot(brain, axis)) / pixel_um + 16) / kQuickSize);
  };
  const View view = view_of(views.cutting());
  const cv::Size size(pixels(view.right), pixels(view.down));
  return {pixel_um, size, GaborTransform(placement_bank(), size, kNodeStride, Border::kWrap)};
}

// One plane at one magnification, and the middle nodes of its windows.
struct Sheet {
  const Magnification* scale = nullptr;
  int depth_index = 0;
  Plane plane;
  std::vector<cv::Point> middles;
};

Sheet sheet_at(const AtlasViews& views, const Magnification& scale, int depth_index) {
  const Bounds& brain = views.atlas().brain;
  const Plane upright = views.upright({depth_grid(views).at(depth_index)});
  const PixelPoint middle{scale.size.width / 2.0 + 0.5, scale.size.height / 2.0 + 0.5};
  Sheet sheet{&scale, depth_index,
              upright * Affine2::translation(upright.project(0.5 * (brain.low + brain.high))) *
                  Affine2::scaling(scale.pixel_um, scale.pixel_um) *
                  Affine2::translation(-1 * middle)};
  const Affine2 steps =
      Affine2::scaling(kWindowStepPx, kWindowStepPx) * Affine2::translation({-0.5, -0.5});
  const Image tissue =
      views.tissue(sheet.plane * steps, Hemisphere::kWhole, scale.size / kWindowStepPx);
  constexpr int kReach = 4;
  for (int y = 0; y < tissue.rows; ++y) {
    for (int x = 0; x < tissue.cols; ++x) {
      const cv::Rect window(x - kReach, y - kReach, 2 * kReach + 1, 2 * kReach + 1);
      if (cv::sum(tissue(window & cv::Rect({}, tissue.size())))[0] > kLeastTissue * window.area()) {
        sheet.middles.emplace_back(2 * x, 2 * y);
      }
    }
  }
  return sheet;
}

}  // namespace

Album build_window_album(const AtlasViews& views, Run& run) {
  std::vector<Magnification> scales;
  for (int index = 0; index < kSizes; ++index) scales.push_back(magnification(views, index));
  Album album;
  std::vector<Sheet> sheets;
  std::vector<int> starts;
  for (int depth = 0; depth < depth_grid(views).count; ++depth) {
    // Neighbouring depths are alike, so they take turns with the sizes.
    for (int index = depth % 2; index < kSizes; index += 2) {
      Sheet sheet = sheet_at(views, scales[index], depth);
      if (sheet.middles.empty()) continue;
      starts.push_back(static_cast<int>(album.pages.size()));
      for (const cv::Point middle : sheet.middles) {
        const PixelPoint at{middle.x * kNodeStride + 0.5, middle.y * kNodeStride + 0.5};
        album.pages.push_back({sheet.plane * Affine2::translation(at - kFrameCentre), depth});
      }
      sheets.push_back(std::move(sheet));
    }
  }
  // Chapters of a bounded length bound the memory of a search.
  constexpr int kPagesInChapter = 1200;
  const auto pages = static_cast<int>(album.pages.size());
  for (int first = 0; first < pages; first += kPagesInChapter) {
    album.chapters.push_back({{}, first, std::min(pages, first + kPagesInChapter)});
  }
  const auto draw = [&](std::size_t index) {
    const auto& [scale, depth, plane, middles] = sheets[index];
    const JetField jets = views.jets(plane, Hemisphere::kWhole, scale->transform, scale->size);
    Matrix sketches(static_cast<int>(middles.size()), sketch_size());
    for (int row = 0; row < sketches.rows; ++row) {
      std::ranges::copy(sketch_of(jets, middles[row]), sketches[row]);
    }
    return sketches;
  };
  compress_into(album, {starts, draw}, kComponents, run);
  return album;
}

}  // namespace jetmatch
