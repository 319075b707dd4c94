#pragma once

#include <vips/vips.h>

#include <filesystem>
#include <memory>
#include <string>

#include "jetmatch/io/decode/layout.h"

namespace jetmatch::decode {

struct Unref {
  void operator()(void* object) const { g_object_unref(object); }
};
using VipsHandle = std::unique_ptr<VipsImage, Unref>;

// Opens a file with the libvips operation `loader`. `options` is like "page=2,subifd=0". The result
// is grey, RGB or plain bands, of a type that OpenCV has.
[[nodiscard]] VipsHandle load(const char* loader, const std::filesystem::path& path,
                              const std::string& options = {}, Access access = Access::kTopDown);

[[nodiscard]] std::unique_ptr<Raster> raster_of(VipsHandle image, Access access);

// All that the header tells of a single plane, with no levels yet.
[[nodiscard]] Layout layout_of_header(VipsImage* image);

[[noreturn]] void throw_damaged();

}  // namespace jetmatch::decode
