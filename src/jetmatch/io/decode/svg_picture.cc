#include "jetmatch/io/decode/svg_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <stdexcept>

#include "jetmatch/io/atomic_file.h"
#include "jetmatch/io/decode/vips_raster.h"
#include "jetmatch/io/text.h"

namespace jetmatch::decode {
namespace {

constexpr std::uintmax_t kMostSvgBytes = 64 << 20;

// The library would leave a linked picture out without a word.
void refuse_links(const std::string& bytes) {
  pugi::xml_document document;
  document.load_buffer(bytes.data(), bytes.size());
  const pugi::xml_node link = document.find_node([](const pugi::xml_node& node) {
    const std::string_view name = node.name();
    if (name != "image" && name != "use") return false;
    return std::ranges::any_of(node.attributes(), [](const pugi::xml_attribute& attribute) {
      const std::string_view target = trimmed(attribute.value());
      return std::string_view(attribute.name()).ends_with("href") && !target.empty() &&
             !target.starts_with('#') && !target.starts_with("data:");
    });
  });
  if (!link.empty()) {
    throw std::runtime_error(
        "it links to another file, which is not read. Embed that, or save it as PNG");
  }
}

// From memory, librsvg has no address to resolve links against, and so follows none.
VipsHandle loaded(std::string& bytes, double scale) {
  VipsImage* image = nullptr;
  if (vips_svgload_buffer(bytes.data(), bytes.size(), &image, "scale", scale, nullptr) != 0) {
    throw_damaged();
  }
  return VipsHandle(image);
}

}  // namespace

bool has_svg_suffix(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".svg";
}

SvgPicture draw_svg(const std::filesystem::path& path, int side, int most_side) {
  if (!std::filesystem::is_regular_file(path)) throw std::runtime_error("there is no such file");
  if (std::filesystem::file_size(path) > kMostSvgBytes) {
    throw std::runtime_error(
        fmt::format("the limit for an SVG file is {} MB. Save it as PNG", kMostSvgBytes >> 20));
  }
  std::string bytes = read_file(path);
  refuse_links(bytes);
  start_vips();
  VipsHandle image = loaded(bytes, 1);
  const cv::Size size(image->Xsize, image->Ysize);
  if (side > 0) image = loaded(bytes, 1.0 * side / std::max(size.width, size.height));
  const cv::Rect all(0, 0, image->Xsize, image->Ysize);
  if (std::max(all.width, all.height) > most_side) {
    throw std::runtime_error(
        fmt::format("it is {} x {} px, and the limit for a side is {}. Shrink it with --size",
                    size.width, size.height, most_side));
  }
  return {size, raster_of(std::move(image), Access::kAnyOrder)->strip(all)};
}

}  // namespace jetmatch::decode
