#include "jetmatch/io/decode/layout.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <opencv2/core.hpp>
#include <stdexcept>

namespace jetmatch::decode {
namespace {

class MemoryRaster : public Raster {
 public:
  explicit MemoryRaster(cv::Mat pixels) : pixels_(std::move(pixels)) {}
  [[nodiscard]] cv::Size size() const override { return pixels_.size(); }
  [[nodiscard]] cv::Mat strip(const cv::Rect& area) override { return pixels_(area); }

 private:
  cv::Mat pixels_;
};

class ProjectedRaster : public Raster {
 public:
  ProjectedRaster(std::vector<std::unique_ptr<Raster>> planes, bool darkest)
      : planes_(std::move(planes)), darkest_(darkest) {}
  [[nodiscard]] cv::Size size() const override { return planes_[0]->size(); }

  [[nodiscard]] cv::Mat strip(const cv::Rect& area) override {
    cv::Mat result = planes_[0]->strip(area).clone();
    for (std::size_t i = 1; i < planes_.size(); ++i) {
      const cv::Mat next = planes_[i]->strip(area);
      darkest_ ? cv::min(result, next, result) : cv::max(result, next, result);
    }
    return result;
  }

 private:
  std::vector<std::unique_ptr<Raster>> planes_;
  bool darkest_;
};

bool is_believable(double um) {
  // From super-resolution to a thumbnail of a large brain.
  constexpr double kSmallestUm = 0.02;
  constexpr double kLargestUm = 200;
  constexpr double kUmPerInch = 25400;
  constexpr std::array kPrintDpi{144, 150, 180, 200, 220, 240, 300, 330, 350, 360, 400, 600};
  const bool for_print = std::ranges::any_of(
      kPrintDpi, [&](int dpi) { return std::abs(kUmPerInch / um - dpi) < 0.1; });
  // Programs that know no size write exactly one.
  return um >= kSmallestUm && um <= kLargestUm && !for_print && um != 1;
}

double full_scale_of(int depth) {
  switch (depth) {
    case CV_8U:
      return UINT8_MAX;
    case CV_8S:
      return INT8_MAX;
    case CV_16U:
      return UINT16_MAX;
    case CV_16S:
      return INT16_MAX;
    case CV_32S:
      return INT32_MAX;
    default:
      return 1;
  }
}

}  // namespace

Layout layout_of_pixels(const cv::Mat& pixels) {
  if (pixels.dims != 2) throw std::runtime_error("it must have rows, columns and channels only");
  Layout layout;
  layout.info.size = pixels.size();
  layout.info.full_scale = full_scale_of(pixels.depth());
  // Four deeper channels are far more often four dyes than a picture with opacity.
  layout.alpha = pixels.type() == CV_8UC4;
  const int bands = pixels.channels() - (layout.alpha ? 1 : 0);
  set_bands(layout, bands, bands == 3);
  layout.levels.push_back(
      {{1, 1}, [pixels](int, Access) { return std::make_unique<MemoryRaster>(pixels); }});
  return layout;
}

void set_bands(Layout& layout, int bands, bool colour) {
  layout.bands = bands;
  layout.info.colour = colour && bands == 3;
  layout.info.channels.assign(bands, "");
  if (layout.info.colour) layout.info.channels = {"red", "green", "blue"};
}

void set_pixel_size(ImageInfo& info, PixelPoint um) {
  // Sizes closer than this share are one size, rounded differently.
  constexpr double kRounding = 1e-4;
  info.pixel_size_um = is_believable(um.x) ? std::optional(um.x) : std::nullopt;
  const bool oblong =
      info.pixel_size_um && is_believable(um.y) && std::abs(um.y / um.x - 1) > kRounding;
  info.pixel_aspect = oblong ? um.y / um.x : 1;
}

std::unique_ptr<Raster> projected(std::vector<std::unique_ptr<Raster>> planes, bool darkest) {
  if (planes.size() == 1) return std::move(planes[0]);
  return std::make_unique<ProjectedRaster>(std::move(planes), darkest);
}

}  // namespace jetmatch::decode
