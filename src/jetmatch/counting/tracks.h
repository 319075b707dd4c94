#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "jetmatch/counting/track_fits.h"
#include "jetmatch/io/probe_files.h"
#include "jetmatch/io/table.h"

namespace jetmatch {

struct TracksOptions {
  // The sections: input or brain, atlas, images and pixel size. The rest of it is not used.
  RegionsOptions survey;
  // One of these: the dye's channel by name or number, or a table of clicked points.
  std::string channel;
  std::filesystem::path points;
  // How far probes went into the living brain: "UM" for all, or "TRACK=UM".
  std::vector<std::string> depths;
  // "neuropixels-1", "neuropixels-2" or a table's path. Empty for no sites.
  std::string sites;
};

struct TracksResult {
  TracksOptions options;
  Survey survey;
  std::vector<Track> tracks;
  std::vector<RecordingSite> sites;
  // Images that could not be read, and clicked tracks that could not be fitted.
  std::size_t failed_inputs = 0;
};

// Fits straight tracks through placed sections, and lists the regions along them.
[[nodiscard]] TracksResult tracks(const TracksOptions& options, Run& run);

// As in tracks.csv, track_regions.csv, track_sites.csv and track_points.csv.
[[nodiscard]] Table tracks_table(const TracksResult& result);
[[nodiscard]] Table track_regions_table(const TracksResult& result);
[[nodiscard]] Table track_sites_table(const TracksResult& result);
[[nodiscard]] Table track_points_table(const TracksResult& result);

[[nodiscard]] std::string summary_of(const TracksResult& result);

// Writes those tables and ibl/, and adds the tracks to report.html: all or none.
void save(const TracksResult& result, const std::filesystem::path& folder, Run& run);

}  // namespace jetmatch
