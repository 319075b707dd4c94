#pragma once

#include <filesystem>

#include "jetmatch/shapes/gallery.h"

// A line that names the format, a line of JSON (version, model, entries, checksum), then each
// entry's unit jets, lengths and any responses, as little-endian float32.
namespace jetmatch {

// By its content.
[[nodiscard]] bool is_gallery_file(const std::filesystem::path& path);

// Throws std::runtime_error, naming the file, if it is damaged or from a newer version.
[[nodiscard]] Gallery read_gallery(const std::filesystem::path& path);

[[nodiscard]] std::string to_bytes(const Gallery& gallery);

}  // namespace jetmatch
