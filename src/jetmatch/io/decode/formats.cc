// Which files are images, and which reader each gets.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <stdexcept>

#include "jetmatch/io/decode/vips_raster.h"
#include "jetmatch/io/text.h"

namespace jetmatch {
namespace {

using namespace std::string_view_literals;

constexpr std::array kSuffixes{".png", ".jpg", ".jpeg",   ".jfif", ".tif",  ".tiff", ".btf",
                               ".tf2", ".tf8", ".qptiff", ".svs",  ".ndpi", ".scn",  ".mrxs",
                               ".bif", ".vms", ".jp2",    ".j2k",  ".webp", ".gif",  ".bmp",
                               ".pgm", ".ppm", ".pbm",    ".heic", ".avif", ".jxl",  ".lsm"};

// Microscope formats that we recognise but cannot read.
struct Foreign {
  std::string_view suffix;
  std::string_view name;
  // How such a file starts, where that tells it from all others.
  std::string_view magic;
  // Whether the Python package converts it.
  bool by_extra = false;
};
constexpr std::array<Foreign, 10> kForeign{{
    {".czi", "Zeiss CZI", "ZISRAWFILE", true},
    {".nd2", "Nikon ND2", "\xda\xce\xbe\x0a", true},
    {".lif", "Leica LIF", "\x70\0\0\0"sv, true},
    {".zarr", "OME-Zarr", "", true},
    {".oir", "Olympus OIR", "OLYMPUSRAWFORMAT"},
    {".oib", "Olympus OIB"},
    {".vsi", "Olympus VSI"},
    {".zvi", "Zeiss ZVI"},
    {".ims", "Imaris IMS"},
    {".isyntax", "Philips iSyntax"},
}};

// libvips would also take CSV, PDF and SVG for images, so only these are asked.
constexpr std::array kLoaders{"pngload", "jpegload", "openslideload", "tiffload", "webpload",
                              "gifload", "jp2kload", "ppmload",       "heifload", "jxlload"};

std::string first_bytes(const std::filesystem::path& path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (!exists(status)) throw std::runtime_error("there is no such file");
  if (!is_regular_file(status)) throw std::runtime_error("it is not a regular file");
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(fmt::format("it cannot be opened: {}", std::strerror(errno)));
  std::string start(16, '\0');
  start.resize(file.read(start.data(), std::ssize(start)).gcount());
  if (start.empty()) throw std::runtime_error("the file is empty. Copy or export it again");
  return start;
}

void refuse_foreign(const std::filesystem::path& path, std::string_view start, bool readable) {
  const std::string suffix = lower_case(path.extension().string());
  for (const Foreign& format : kForeign) {
    // A VSI file is a TIFF, but holds only previews: its pixels are in a folder beside it.
    const bool by_name = suffix == format.suffix && (!readable || suffix == ".vsi");
    if (by_name || (!format.magic.empty() && start.starts_with(format.magic))) {
      throw std::runtime_error(fmt::format(
          "{} files cannot be read{}. Export it as OME-TIFF from the microscope's software, QuPath "
          "or Fiji, or convert it with Bio-Formats: bfconvert IN{} OUT.ome.tif",
          format.name, format.by_extra ? " unless pip installed jetmatch with the extra bioio" : "",
          format.suffix));
    }
  }
}

const char* loader_for(const std::filesystem::path& path) {
  const std::string start = first_bytes(path);
  start_vips();
  const auto has = [](const char* loader) { return vips_type_find("VipsOperation", loader) != 0; };
  // The file itself is a JPEG, but only a thumbnail.
  if (lower_case(path.extension().string()) == ".mrxs") {
    if (has("openslideload") && vips_foreign_is_a("openslideload", path.c_str()) != 0) {
      return "openslideload";
    }
    throw std::runtime_error(fmt::format(
        "its pixels are in a folder {}, which is missing or incomplete. Copy that beside it",
        path.stem().string()));
  }
  const auto* found = std::ranges::find_if(kLoaders, [&](const char* loader) {
    return has(loader) && vips_foreign_is_a(loader, path.c_str()) != 0;
  });
  refuse_foreign(path, start, found != kLoaders.end());
  if (found != kLoaders.end()) return *found;
  if (start.starts_with("BM") && has("magickload")) return "magickload";
  if (start.starts_with("II") || start.starts_with("MM")) decode::throw_damaged();
  throw std::runtime_error(
      "it is not an image in a format that can be read. Save it as TIFF, PNG or JPEG");
}

}  // namespace

bool has_image_suffix(const std::filesystem::path& path) {
  const std::string suffix = lower_case(path.extension().string());
  return std::ranges::find(kSuffixes, suffix) != kSuffixes.end() ||
         std::ranges::find(kForeign, suffix, &Foreign::suffix) != kForeign.end();
}

std::string without_image_suffix(std::string name) {
  if (has_image_suffix(name)) name.resize(name.rfind('.'));
  if (lower_case(name).ends_with(".ome")) name.resize(name.size() - 4);
  return name;
}

decode::Layout decode::layout_of_file(const std::filesystem::path& path, Selection selection) {
  const char* loader = loader_for(path);
  if (loader == "tiffload"sv) return layout_of_tiff(path, selection);
  if (loader == "openslideload"sv) return layout_of_slide(path);

  const VipsHandle header = load(loader, path);
  Layout layout = layout_of_header(header.get());
  const auto add_level = [&](double step, const std::string& options) {
    layout.levels.push_back({{step, step}, [=](int, Access access) {
                               return raster_of(load(loader, path, options, access), access);
                             }});
  };
  add_level(1, "");
  if (loader == "jpegload"sv) {
    // These drop the last pixels of a size that does not divide, which only a large image can
    // spare.
    constexpr int kLeastSide = 256;
    for (int step = 2; step <= 8 && std::min(header->Xsize, header->Ysize) / step >= kLeastSide;
         step *= 2) {
      add_level(step, fmt::format("shrink={}", step));
    }
  } else if (loader == "jp2kload"sv) {
    for (int page = 1; page < std::min(vips_image_get_n_pages(header.get()), 16); ++page) {
      add_level(1 << page, fmt::format("page={}", page));
    }
  }
  return layout;
}

}  // namespace jetmatch
