#include "jetmatch/placement/album.h"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "jetmatch/image/mask.h"
#include "jetmatch/placement/compress.h"

namespace jetmatch {
namespace {

// Raise this with any change to how pages are made or described.
constexpr int kAlbumVersion = 2;
// Refinement reaches the planes between these steps, and some way beyond them.
constexpr double kDepthStepUnits = 1.25;
constexpr double kTiltStepDeg = 4;
constexpr int kSidewaysTilts = 2;
constexpr int kNoddingTilts = 3;
constexpr int kComponents = 192;
// Outlines are measured on a square of this side that holds the whole brain.
constexpr int kOutlineSide = 112;
// A plane that only grazes the brain, with fewer pixels of that square, gets no page.
constexpr int kLeastPagePx = 24;

std::vector<Hemisphere> extents_for(CuttingPlane cutting) {
  if (cutting == CuttingPlane::kSagittal) return {Hemisphere::kWhole};
  return {Hemisphere::kWhole, Hemisphere::kLeft, Hemisphere::kRight};
}

// A view of `cut` in which the whole brain fits.
Plane overview_of(const AtlasViews& views, const Cut& cut) {
  const Bounds& brain = views.atlas().brain;
  const View view = view_of(views.cutting());
  const MicronPoint size = brain.high - brain.low;
  const double margin = 1.06 / kOutlineSide;
  const Plane upright = views.upright(cut);
  return upright * Affine2::translation(upright.project(0.5 * (brain.low + brain.high))) *
         Affine2::scaling(margin * std::abs(dot(size, view.right)),
                          margin * std::abs(dot(size, view.down))) *
         Affine2::translation({-kOutlineSide / 2.0, -kOutlineSide / 2.0});
}

std::vector<Page> pages_at(const AtlasViews& views, Tilt tilt) {
  const DepthGrid depths = depth_grid(views);
  std::vector<Page> pages;
  for (const Hemisphere extent : extents_for(views.cutting())) {
    for (int index = 0; index < depths.count; ++index) {
      const Plane overview = overview_of(views, cut_at(depths.at(index), tilt));
      const Mask mask = views.tissue(overview, extent, {kOutlineSide, kOutlineSide}) > 0.5;
      if (cv::countNonZero(mask) < kLeastPagePx) continue;
      pages.push_back({overview * frame_on(spread_of(without_holes(mask))), index, extent});
    }
  }
  return pages;
}

void lay_out(Album& album, const AtlasViews& views, Run& run) {
  // Sagittal sections have no symmetry that keeps one angle small.
  const int sideways = views.cutting() == CuttingPlane::kSagittal ? kNoddingTilts : kSidewaysTilts;
  for (int ml = -sideways; ml <= sideways; ++ml) {
    for (int dv = -kNoddingTilts; dv <= kNoddingTilts; ++dv) {
      album.chapters.push_back({{ml * kTiltStepDeg, dv * kTiltStepDeg}});
    }
  }
  std::vector<std::vector<Page>> pages(album.chapters.size());
  run.for_each("outlining the atlas", pages.size(),
               [&](std::size_t i) { pages[i] = pages_at(views, album.chapters[i].tilt); });
  for (std::size_t i = 0; i < pages.size(); ++i) {
    album.chapters[i].first_page = static_cast<int>(album.pages.size());
    album.pages.insert(album.pages.end(), pages[i].begin(), pages[i].end());
    album.chapters[i].end_page = static_cast<int>(album.pages.size());
  }
}

}  // namespace

int DepthGrid::nearest(double depth_um) const {
  return static_cast<int>(
      std::clamp(std::round((depth_um - first_um) / step_um), 0.0, count - 1.0));
}

DepthGrid depth_grid(const AtlasViews& views) {
  const auto [first, last] = views.depths();
  const int count =
      std::max(3, static_cast<int>((last - first) / (kDepthStepUnits * views.unit_um())));
  const double step = (last - first) / count;
  return {first + step / 2, step, count};
}

Album build_album(const AtlasViews& views, Run& run) {
  Album album;
  lay_out(album, views, run);

  constexpr int kPagesInSheet = 6;
  const auto pages = static_cast<int>(album.pages.size());
  const auto draw = [&](std::size_t sheet) {
    const int first = static_cast<int>(sheet) * kPagesInSheet;
    Matrix sketches(std::min(kPagesInSheet, pages - first), sketch_size());
    for (int row = 0; row < sketches.rows; ++row) {
      const Page& page = album.pages[first + row];
      std::ranges::copy(sketch_of(views.jets(page.frame, page.extent)), sketches[row]);
    }
    return sketches;
  };
  std::vector<int> starts;
  for (int first = 0; first < pages; first += kPagesInSheet) starts.push_back(first);
  compress_into(album, {starts, draw}, kComponents, run);
  return album;
}

std::string album_recipe(CuttingPlane cutting) {
  return fmt::format("album {}, cutting plane {}", kAlbumVersion, static_cast<int>(cutting));
}

}  // namespace jetmatch
