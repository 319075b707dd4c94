#pragma once

#include <filesystem>
#include <string>

#include "jetmatch/counting/regions.h"
#include "jetmatch/counting/tracks.h"
#include "jetmatch/io/output_set.h"

namespace jetmatch {

// The brain's page with its signal, points and counts, and with `layer` if it is not empty. Writes
// straight to `path`, which should be a staged one.
void write_report(const RegionsResult& result, const std::filesystem::path& path,
                  const std::string& layer = {});

// Stages report.html with the tracks. One that shows counts goes on showing them.
void add_to_report(const TracksResult& result, OutputSet& output);

}  // namespace jetmatch
