#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jetmatch/commands/command.h"
#include "jetmatch/io/table.h"

#include "jetmatch/stacking/stack.h"

namespace jetmatch {

// Aligns serial sections to each other. Throws if none can be read.
[[nodiscard]] StackResult stack(const StackOptions& options, Run& run);

// Every flag but --out.
[[nodiscard]] std::vector<Flag> flags_of(StackOptions& options);
[[nodiscard]] std::string summary_of(const StackResult& result);

// The rows of transforms.csv.
[[nodiscard]] Table transforms_table(const StackResult& result);
// For a bent section or one piece of it, points of its file and where they lie in the stack.
[[nodiscard]] Table field_table(const Mapping& mapping);
// The corners of the outlines of its loose pieces, in its file.
[[nodiscard]] Table outlines_table(const Mapping& mapping);

void write_report(const StackResult& result, const std::filesystem::path& path);

// Writes the tables and the report, and reads the inputs again at full resolution for the aligned
// sections and the volume.
void save(const StackResult& result, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
