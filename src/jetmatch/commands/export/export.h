#pragma once

#include <filesystem>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/exporting/export.h"

namespace jetmatch {

[[nodiscard]] std::vector<Flag> flags_of(ExportBrainOptions& options, std::filesystem::path& out);

// Exports, and says what was done.
[[nodiscard]] Outcome run_export(const ExportBrainOptions& options,
                                 const std::filesystem::path& out, Run& run);

}  // namespace jetmatch
