#pragma once

#include <filesystem>

#include "jetmatch/atlas/atlas.h"
#include "jetmatch/io/placement_file.h"

namespace jetmatch {

// What a person has typed into the sections.csv at `path`: each section's status, where that
// differs from `placed`. Throws std::runtime_error for any other change to a placement, since only
// `place` can act on that.
[[nodiscard]] std::map<std::size_t, Status> typed_statuses(const std::filesystem::path& path,
                                                           const PlacementFile& placed);

}  // namespace jetmatch
