#include "jetmatch/io/decode/vips_raster.h"

#include <fmt/core.h>

#include <mutex>
#include <stdexcept>

#include "jetmatch/io/vips_plugins.h"

namespace jetmatch {

void start_vips() {
  static std::once_flag once;
  std::call_once(once, [] {
    // Its warnings are about tags and profiles that we never use.
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {},
        nullptr);
    with_private_vips_plugins([] {
      if (VIPS_INIT("jetmatch") != 0) throw std::runtime_error("libvips did not start");
    });
    // The cache would keep files open, and serve a changed file's old pixels.
    vips_cache_set_max(0);
    vips_concurrency_set(1);
  });
}

namespace decode {
namespace {

int depth_of(VipsBandFormat format) {
  switch (format) {
    case VIPS_FORMAT_UCHAR:
      return CV_8U;
    case VIPS_FORMAT_CHAR:
      return CV_8S;
    case VIPS_FORMAT_USHORT:
      return CV_16U;
    case VIPS_FORMAT_SHORT:
      return CV_16S;
    case VIPS_FORMAT_INT:
      return CV_32S;
    case VIPS_FORMAT_FLOAT:
      return CV_32F;
    default:
      return -1;
  }
}

// Asking a region for pixels decodes them on this thread; libvips's own pool never starts.
class VipsRaster : public Raster {
 public:
  VipsRaster(VipsHandle image, Access access) : image_(std::move(image)), access_(access) {}

  [[nodiscard]] cv::Size size() const override { return {image_->Xsize, image_->Ysize}; }

  [[nodiscard]] cv::Mat strip(const cv::Rect& area) override {
    std::unique_ptr<VipsRegion, Unref> region = std::move(region_);
    if (!region) region.reset(vips_region_new(image_.get()));
    const VipsRect wanted{area.x, area.y, area.width, area.height};
    if (!region || vips_region_prepare(region.get(), &wanted) != 0) throw_damaged();
    cv::Mat pixels(area.size(), CV_MAKETYPE(depth_of(image_->BandFmt), image_->Bands),
                   VIPS_REGION_ADDR(region.get(), area.x, area.y), VIPS_REGION_LSKIP(region.get()));
    // A region belongs to its thread, and the next box may be asked for on another.
    if (access_ == Access::kAnyOrder) return pixels.clone();
    region_ = std::move(region);
    return pixels;
  }

 private:
  VipsHandle image_;
  Access access_;
  std::unique_ptr<VipsRegion, Unref> region_;
};

}  // namespace

// libvips keeps one error text for all threads, so quoting it could blame the wrong file.
void throw_damaged() {
  vips_error_clear();
  throw std::runtime_error("it is damaged or cut short. Copy or export it again");
}

VipsHandle load(const char* loader, const std::filesystem::path& path, const std::string& options,
                Access access) {
  start_vips();
  // Left to itself, libvips fills whatever it cannot decode with black. It ranks a bad TIFF tile
  // as a mere warning.
  const std::string strictness = std::string_view(loader) == "tiffload" ? "warning" : "error";
  const std::string all = fmt::format("[access={},fail_on={}{}{}]",
                                      access == Access::kTopDown ? "sequential" : "random",
                                      strictness, options.empty() ? "" : ",", options);
  std::unique_ptr<VipsOperation, Unref> operation(vips_operation_new(loader));
  if (!operation) throw_damaged();
  auto* object = VIPS_OBJECT(operation.get());
  g_object_set(object, "filename", path.c_str(), nullptr);
  VipsImage* next = nullptr;
  if (vips_object_set_from_string(object, all.c_str()) == 0 && vips_object_build(object) == 0) {
    g_object_get(object, "out", &next, nullptr);
  }
  vips_object_unref_outputs(object);
  if (next == nullptr) throw_damaged();
  VipsHandle image(next);
  const VipsInterpretation space = vips_image_guess_interpretation(image.get());
  if (space == VIPS_INTERPRETATION_CMYK || space == VIPS_INTERPRETATION_LAB ||
      space == VIPS_INTERPRETATION_LABQ || space == VIPS_INTERPRETATION_LABS) {
    if (vips_colourspace(image.get(), &next, VIPS_INTERPRETATION_sRGB, nullptr) != 0) {
      throw_damaged();
    }
    image.reset(next);
  }
  if (depth_of(image->BandFmt) < 0) {
    if (vips_cast(image.get(), &next, VIPS_FORMAT_FLOAT, nullptr) != 0) throw_damaged();
    image.reset(next);
  }
  return image;
}

std::unique_ptr<Raster> raster_of(VipsHandle image, Access access) {
  return std::make_unique<VipsRaster>(std::move(image), access);
}

Layout layout_of_header(VipsImage* image) {
  Layout layout;
  layout.info.size = {image->Xsize, image->Ysize};
  layout.info.full_scale =
      vips_band_format_isint(image->BandFmt) != 0 ? vips_image_get_format_max(image->BandFmt) : 1;
  set_pixel_size(layout.info, {1000 / image->Xres, 1000 / image->Yres});
  layout.orientation = vips_image_get_orientation(image);
  layout.alpha = image->Bands == 2 || image->Bands == 4;
  set_bands(layout, image->Bands - (layout.alpha ? 1 : 0), true);
  return layout;
}

}  // namespace decode
}  // namespace jetmatch
