#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jetmatch/measure/track.h"

namespace jetmatch {

// An electrode on a shank.
struct RecordingSite {
  std::string name;
  // Along the probe itself, up from its tip or else down from the brain's surface.
  double um = 0;
  bool from_tip = true;
  // Empty for a site that every track has.
  std::string track;
};

// A cell as a track's name. Data frames write the number 1 as "1.0".
[[nodiscard]] std::string track_name(std::string_view cell);

// All the electrodes of one shank of "neuropixels-1" or "neuropixels-2". Nothing for another name.
[[nodiscard]] std::optional<std::vector<RecordingSite>> sites_of_probe(const std::string& name);

// A table with from_tip_um or from_entry_um, and perhaps site and track. Errors are
// std::runtime_error and name the file.
[[nodiscard]] std::vector<RecordingSite> read_sites(const std::filesystem::path& path);

// The text of xyz_picks.json, for the International Brain Laboratory's alignment tool. Nothing for
// an atlas other than the Allen mouse, which is the tool's own.
[[nodiscard]] std::optional<std::string> to_ibl_picks(const Track& track, const Atlas& atlas);

}  // namespace jetmatch
