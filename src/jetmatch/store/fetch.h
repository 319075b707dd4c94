#pragma once

#include <filesystem>

#include "jetmatch/base/run.h"
#include "jetmatch/store/known_atlases.h"

namespace jetmatch {

// Where a known atlas lies once it is fetched. The folder is whole or absent.
[[nodiscard]] std::filesystem::path fetched_folder(const KnownAtlas& known);
// Holds the files of a fetch that has not finished.
[[nodiscard]] std::filesystem::path downloads_folder(const KnownAtlas& known);
[[nodiscard]] bool is_fetched(const KnownAtlas& known);

// Downloads and imports an atlas unless it is there already, and returns its folder. If
// JETMATCH_MIRROR is set, each file is taken from that address followed by the file's name.
std::filesystem::path fetch_atlas(const KnownAtlas& known, Run& run);

}  // namespace jetmatch
