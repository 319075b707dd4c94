// Slides that OpenSlide reads.

#include <fmt/core.h>

#include <pugixml.hpp>

#include "jetmatch/io/decode/tiff_index.h"
#include "jetmatch/io/decode/vips_raster.h"

namespace jetmatch::decode {
namespace {

constexpr const char* kLoader = "openslideload";

double number_in_header(VipsImage* image, const std::string& field) {
  const char* text = nullptr;
  if (vips_image_get_typeof(image, field.c_str()) == 0) return 0;
  return vips_image_get_string(image, field.c_str(), &text) == 0 ? g_ascii_strtod(text, nullptr)
                                                                 : 0;
}

// OpenSlide 3.4 follows a null pointer if a Leica field has no objective or no pixels.
void refuse_incomplete_leica(const std::filesystem::path& path) {
  const Tiff tiff(TIFFOpen(path.c_str(), "rmD"), TIFFClose);
  if (!tiff) return;
  pugi::xml_document document;
  document.load_string(description_of(tiff.get()).c_str());
  const pugi::xml_node slide = document.child("scn").child("collection");
  for (const pugi::xml_node image : slide.children("image")) {
    const auto spans = [&](const char* size) {
      return image.child("view").attribute(size).as_llong() == slide.attribute(size).as_llong();
    };
    const bool is_macro = spans("sizeX") && spans("sizeY") &&
                          !image.select_node("view[@offsetX != 0 or @offsetY != 0]");
    const char* lack = nullptr;
    if (!is_macro && !image.select_node("scanSettings/objectiveSettings/objective/text()")) {
      lack = "objective";
    }
    if (!image.select_node("pixels/dimension[not(@z) or @z = '0']")) lack = "pixels";
    if (lack == nullptr) continue;
    throw std::runtime_error(fmt::format(
        "its description of a scanned field names no {}. Export it as OME-TIFF, or convert it with "
        "Bio-Formats: bfconvert IN.scn OUT.ome.tif",
        lack));
  }
}

}  // namespace

Layout layout_of_slide(const std::filesystem::path& path) {
  refuse_incomplete_leica(path);
  const VipsHandle header = load(kLoader, path, "autocrop=true");
  const auto property = [&](const std::string& name) {
    return number_in_header(header.get(), "openslide." + name);
  };
  Layout layout = layout_of_header(header.get());
  layout.tiled = true;
  set_pixel_size(layout.info, {property("mpp-x"), property("mpp-y")});
  const cv::Rect slide(-cvRound(property("bounds-x")), -cvRound(property("bounds-y")),
                       cvRound(property("level[0].width")), cvRound(property("level[0].height")));
  if (slide.size() != layout.info.size) layout.info.slide = slide;
  for (int level = 0;; ++level) {
    const double step = level == 0 ? 1 : property(fmt::format("level[{}].downsample", level));
    if (level > 0 && !(step > 1)) return layout;
    layout.levels.push_back(
        {{step, step}, [=](int, Access access) {
           return raster_of(
               load(kLoader, path, fmt::format("autocrop=true,level={}", level), access), access);
         }});
  }
}

}  // namespace jetmatch::decode
