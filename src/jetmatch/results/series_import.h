#pragma once

#include <filesystem>

#include "jetmatch/base/run.h"
#include "jetmatch/io/placement_file.h"
#include "jetmatch/io/series_file.h"

namespace jetmatch {

// Throws if the series was made in another atlas, and warns if it does not say.
void check_target(const SeriesFile& series, const std::filesystem::path& path, const Atlas& atlas,
                  Run& run);

// Another program's series as if we had placed it, with no tissue outlines. Slices without an
// anchoring get the one that QuickNII would show, and the status `check`.
[[nodiscard]] PlacementFile from_series(const SeriesFile& series,
                                        const std::filesystem::path& folder,
                                        const std::shared_ptr<const OpenedAtlas>& atlas);

// Whether the series has slices, and each is a picture that `place` exported.
[[nodiscard]] bool shows_exports(const SeriesFile& series, const PlacementFile& placed);

// Takes over what a person changed in such a series, and returns the sections that changed. Those
// that moved are accepted, and those whose slice was removed are excluded.
[[nodiscard]] std::vector<std::size_t> apply_series(const SeriesFile& series, const Atlas& atlas,
                                                    PlacementFile& placed);

}  // namespace jetmatch
