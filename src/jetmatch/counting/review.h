#pragma once

#include <filesystem>

#include "jetmatch/counting/regions.h"

namespace jetmatch {

// Writes the report of `place` with the points and their counts added. `path` should be staged.
void write_report(const RegionsResult& result, const std::filesystem::path& path);

}  // namespace jetmatch
