#pragma once

#include <filesystem>
#include "jetmatch/base/run.h"
#include "jetmatch/study/brain.h"

#include "jetmatch/io/placement_file.h"

namespace jetmatch {

// Throws what save() would throw about `folder`, so that it can be done before the work.
void check_output_folder(const PlaceOptions& options, const std::filesystem::path& folder);

// Writes sections.csv, placement.json, quicknii.json with its pictures, and report.html: all or
// none. An earlier result that a person has edited is kept under another name, with a warning.
void save(const Brain& brain, const std::filesystem::path& folder, Run& run);

// The folder that the first image lies in, which is what people call a brain by.
[[nodiscard]] std::string title_of(const Brain& brain);

// As placement.json would hold it, before any picture is exported.
[[nodiscard]] PlacementFile file_of(const Brain& brain);

// report.html alone.
void write_report(const Brain& brain, const std::filesystem::path& path);

}  // namespace jetmatch
